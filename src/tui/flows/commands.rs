//! Help, the palette, themes and search.

use crate::design::Choice;
use crate::model::error::{Error, Result};
use crate::model::field::Field;
use crate::store::settings::Settings;
use crate::store::themes;
use crate::tui::action::{ACTIONS, Action};
use crate::tui::app::App;
use crate::tui::dialog::{Item, Picker, Question};
use crate::tui::form::layout::SECTIONS;
use crate::tui::theme::{Role, Theme};

const LEGEND: &str = "
In the form     ↑ inherited   ✗ error   ! warning   i note
In the preview  you, mod and EKS wrote the line   ▌ from this field
                + just changed   ‹name› a value that is not known yet
Paste           user data, Terraform, `aws eks describe-cluster` JSON,
                or a list of labels, taints or flags";

impl App {
    fn keys_of(&self, action: Action) -> String {
        self.keymap.keys(action).collect::<Vec<_>>().join(" ")
    }

    pub fn show_help(&mut self) {
        let lines: String =
            ACTIONS.iter().map(|entry| format!("{:<15} {}\n", self.keys_of(entry.action), entry.title)).collect();
        let sections = format!("{:<15} Go to a section of the form\n", format!("1 to {}", SECTIONS.len()));
        self.show(Question::new("Keys", sections + &lines + LEGEND));
    }

    pub fn choose_command(&mut self) {
        let commands = ACTIONS.iter().map(|entry| {
            Item::new(Choice::new(entry.title, self.keys_of(entry.action)), |app| app.perform(entry.action))
        });
        let fields = SECTIONS.iter().filter(|_| !self.rows.is_empty()).flat_map(|section| section.specs).map(|spec| {
            Item::new(Choice::new(spec.key, spec.label), |app| {
                app.select_field(&Field::of(spec.key));
                Ok(())
            })
        });
        self.show(Picker::new("Commands and fields", commands.chain(fields).collect()));
    }

    pub fn choose_theme(&mut self) {
        let item = |name: String| {
            let loaded = Theme::load(&name);
            let (theme, fault) = (loaded.clone().ok(), loaded.as_ref().err().map(|error| format!("✗ {}", error.cause)));
            let mut item = Item::new(Choice::new(&name, fault.unwrap_or_default()), move |app| {
                (app.theme, app.theme_name) = (loaded?, name.clone());
                Settings::keep_theme(&name).map(|()| app.say(Role::Success, format!("The theme is now {name}.")))
            });
            item.theme = theme;
            item
        };
        self.show(Picker::new("Theme", themes::names().into_iter().map(item).collect()).starting_at(&self.theme_name));
    }

    pub fn ask_for_search(&mut self) {
        self.show(Picker::prompt("Search the preview", "", |app, text| {
            app.preview.start_search(text);
            if text.is_empty() { Ok(()) } else { app.go_to_match(1) }
        }));
    }

    pub fn go_to_match(&mut self, by: isize) -> Result<()> {
        let Some(search) = &self.preview.search else {
            return Err(Error::new(format!("search first, with {}", self.keymap.key(Action::Search))));
        };
        let text = search.text.clone();
        let (position, count) = self
            .preview
            .step_match(&self.work, by)
            .ok_or_else(|| Error::new(format!("`{text}` is not in this tab")))?;
        let (next, previous) = (self.keymap.key(Action::NextMatch), self.keymap.key(Action::PreviousMatch));
        self.say(
            Role::Text,
            format!("`{text}`: line {position} of {count} that match. {next} and {previous} go to the others."),
        );
        Ok(())
    }
}
