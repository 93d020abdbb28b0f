//! The one table of actions, which feeds the keys, the hints, the help and the palette.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use indexmap::IndexMap;

use crate::model::error::{Error, Result};
use crate::model::words;

macro_rules! actions {
    ($($action:ident $id:literal [$($key:literal),*] $hint:literal $title:literal;)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Action { $($action),* }

        pub const ACTIONS: &[Entry] =
            &[$(Entry { action: Action::$action, id: $id, keys: &[$($key),*], hint: $hint, title: $title }),*];
    };
}

pub struct Entry {
    pub action: Action,
    /// Its name in the settings.
    pub id: &'static str,
    keys: &'static [&'static str],
    pub hint: &'static str,
    pub title: &'static str,
}

actions! {
    Copy "copy" ["y"] "copy" "Copy the launch template's user data";
    CopyAs "copy-as" ["c"] "copy as" "Copy as base64, Terraform, merged text or design";
    WriteFile "write-file" ["w"] "write" "Write the user data or Terraform to a file";
    Open "open" ["ctrl+o"] "presets" "Open a preset";
    Save "save" ["ctrl+s"] "save" "Save";
    SaveAs "save-as" ["S"] "save as" "Save as a new preset or file";
    Edit "edit" ["enter", "space"] "edit" "Edit the field, or go to the finding's field";
    Add "add" ["a"] "add" "Add to the list";
    Remove "remove" ["d", "delete"] "remove" "Remove the value";
    Inherit "inherit" ["r"] "inherit" "Return to the inherited value";
    Editor "editor" ["e"] "$EDITOR" "Edit the script in $VISUAL or $EDITOR";
    Undo "undo" ["u", "ctrl+z"] "undo" "Undo";
    Redo "redo" ["U", "ctrl+y"] "redo" "Redo";
    Findings "findings" ["!"] "findings" "Go to the findings";
    Fix "fix" ["f"] "fix" "Fix the finding";
    Explain "explain" ["x"] "explain" "Explain the finding's rule";
    Import "import" ["i"] "import" "Import Terraform or user data for editing";
    Groups "groups" ["g"] "groups" "Choose another node group of the Terraform";
    Preview "preview" ["p"] "preview" "Go to the preview";
    NextTab "next-tab" ["right", "]"] "tabs" "Show the next tab of the preview";
    PreviousTab "previous-tab" ["left", "["] "tabs" "Show the previous tab of the preview";
    Zoom "zoom" ["z"] "zoom" "Zoom the preview in or out";
    Search "search" ["/"] "search" "Search the preview";
    NextMatch "next-match" ["n"] "next match" "Go to the next match";
    PreviousMatch "previous-match" ["N"] "previous match" "Go to the previous match";
    Fold "fold" ["o"] "unfold" "Unfold or fold certificates";
    Down "down" ["down", "j"] "down" "Move down";
    Up "up" ["up", "k"] "up" "Move up";
    PageDown "page-down" ["pagedown", "ctrl+d"] "page down" "Scroll the preview down";
    PageUp "page-up" ["pageup", "ctrl+u"] "page up" "Scroll the preview up";
    First "first" ["home"] "first" "Move to the top";
    Last "last" ["end", "G"] "last" "Move to the bottom";
    NextPane "next-pane" ["tab"] "next" "Go to the next pane";
    PreviousPane "previous-pane" ["backtab"] "previous" "Go to the previous pane";
    Back "back" ["esc"] "back" "Go back to the form";
    Theme "theme" ["t"] "theme" "Choose a theme";
    Palette "palette" [":", "ctrl+p"] "commands" "Find a command or a field";
    Help "help" ["?", "f1"] "help" "Show the keys";
    Quit "quit" ["q", "ctrl+c"] "quit" "Quit";
}

impl Action {
    pub fn entry(self) -> &'static Entry {
        &ACTIONS[self as usize]
    }
}

const NAMED_KEYS: [(&str, KeyCode); 16] = [
    ("enter", KeyCode::Enter),
    ("space", KeyCode::Char(' ')),
    ("tab", KeyCode::Tab),
    ("backtab", KeyCode::BackTab),
    ("esc", KeyCode::Esc),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("insert", KeyCode::Insert),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];

/// Shift is left out, because it is already in the character.
type Chord = (KeyModifiers, KeyCode);

fn chord(name: &str) -> Option<Chord> {
    for (prefix, modifier) in [("ctrl+", KeyModifiers::CONTROL), ("alt+", KeyModifiers::ALT)] {
        if let Some(rest) = name.strip_prefix(prefix) {
            return chord(rest).map(|(others, code)| (others | modifier, code));
        }
    }
    let named = NAMED_KEYS.into_iter().find(|(own, _)| *own == name).map(|(_, code)| code);
    let function = || name.strip_prefix('f')?.parse().ok().filter(|number| (1..=24).contains(number)).map(KeyCode::F);
    Some((KeyModifiers::NONE, named.or_else(|| name.parse().ok().map(KeyCode::Char)).or_else(function)?))
}

struct Binding {
    name: String,
    chord: Chord,
    action: Action,
}

pub struct Keymap(Vec<Binding>);

impl Keymap {
    /// A key that the user binds is taken from the action that has it by default.
    pub fn new(rebound: &IndexMap<String, Vec<String>>) -> Result<Self> {
        let mut bindings: Vec<Binding> = Vec::new();
        for (id, names) in rebound {
            let entry = ACTIONS.iter().find(|entry| entry.id == id).ok_or_else(|| {
                let hint = words::did_you_mean(words::closest(id, ACTIONS.iter().map(|entry| entry.id)));
                Error::new(format!("`{id}` in [keys] is not an action.{hint}"))
            })?;
            for name in names {
                let chord = chord(name)
                    .ok_or_else(|| Error::new(format!("`{name}` for `{id}` is not a key, such as y, ctrl+s or f5")))?;
                if let Some(other) = bindings.iter().find(|other| other.chord == chord) {
                    return Err(Error::new(format!(
                        "`{name}` is bound to both `{}` and `{id}`",
                        other.action.entry().id
                    )));
                }
                bindings.push(Binding { name: name.clone(), chord, action: entry.action });
            }
        }
        for entry in ACTIONS.iter().filter(|entry| !rebound.contains_key(entry.id)) {
            let binding =
                |name: &&str| Some(Binding { name: name.to_string(), chord: chord(name)?, action: entry.action });
            let free: Vec<Binding> = entry
                .keys
                .iter()
                .filter_map(binding)
                .filter(|new| bindings.iter().all(|old| old.chord != new.chord))
                .collect();
            bindings.extend(free);
        }
        Ok(Self(bindings))
    }

    pub fn action(&self, key: KeyEvent) -> Option<Action> {
        let chord = (key.modifiers - KeyModifiers::SHIFT, key.code);
        self.0.iter().find(|binding| binding.chord == chord).map(|binding| binding.action)
    }

    pub fn keys(&self, action: Action) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |binding| binding.action == action).map(|binding| binding.name.as_str())
    }

    /// The action's first key, written short.
    pub fn key(&self, action: Action) -> String {
        self.keys(action).next().unwrap_or("(no key)").replace("ctrl+", "^").replace("right", "→").replace("left", "←")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_key_is_its_actions_own_and_is_documented() {
        let (keymap, docs) = (Keymap::new(&IndexMap::new()).unwrap(), include_str!("../../docs/designer.md"));
        for entry in ACTIONS {
            assert_eq!(keymap.keys(entry.action).collect::<Vec<_>>(), entry.keys);
            let row = format!("| `{}` | {} | `{}` |", entry.keys.join("`, `"), entry.title, entry.id);
            assert!(docs.contains(&row), "docs/designer.md lacks {row}");
        }
    }
}
