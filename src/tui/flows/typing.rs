//! Typing into a row, with the plan following each keystroke.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::model::error::{Error, Result};
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::dialog::{stepped, type_into, type_into_line};
use crate::tui::form::editor::Editor;
use crate::tui::form::{Row, entry};

impl App {
    pub fn start_typing(&mut self, row: Row) {
        if self.rows.iter().all(|shown| shown.field != row.field) {
            self.cursor = self.rows.iter().rposition(|shown| shown.spec.key == row.spec.key).map_or(0, |last| last + 1);
            self.rows.insert(self.cursor, row.clone());
        }
        self.preview.is_zoomed = false;
        self.editor = Some(Editor::new(row, self.work.now.clone()));
    }

    pub fn type_key(&mut self, key: KeyEvent) -> Result<()> {
        let Some(editor) = &mut self.editor else { return Ok(()) };
        let (is_script, count) = (editor.row.is_script(), editor.completions.len());
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        let action = self.keymap.action(key).filter(|_| is_control);
        match key.code {
            KeyCode::Esc if count > 0 => editor.completions.clear(),
            KeyCode::Up if count > 0 => editor.selected = stepped(editor.selected, -1, count),
            KeyCode::Down if count > 0 => editor.selected = stepped(editor.selected, 1, count),
            KeyCode::Tab | KeyCode::Enter if count > 0 => {
                editor.complete();
                self.follow_typing();
            }
            KeyCode::Esc if is_script && editor.problem.is_none() => self.finish_typing()?,
            KeyCode::Esc => self.cancel_typing(),
            KeyCode::Enter | KeyCode::Tab | KeyCode::BackTab | KeyCode::Up | KeyCode::Down if !is_script => {
                self.finish_typing()?;
                self.refresh();
                let by = match key.code {
                    KeyCode::Enter => 0,
                    KeyCode::Tab | KeyCode::Down => 1,
                    _ => -1,
                };
                self.move_in(self.focus, by);
            }
            KeyCode::Char('c') if is_control && !is_script => self.cancel_typing(),
            _ if matches!(action, Some(Action::Save | Action::Open | Action::Quit)) => {
                self.finish_typing()?;
                action.map_or(Ok(()), |action| self.perform(action))?;
            }
            _ => {
                editor.completions.clear();
                if if is_script { type_into(&mut editor.area, key) } else { type_into_line(&mut editor.area, key) } {
                    self.follow_typing();
                }
            }
        }
        Ok(())
    }

    pub fn type_text(&mut self, text: &str) {
        let Some(editor) = &mut self.editor else { return };
        editor.area.insert_str(if editor.row.is_script() { text.into() } else { text.trim().replace('\n', " ") });
        self.follow_typing();
        self.editor.iter_mut().for_each(|editor| editor.completions.clear());
    }

    fn follow_typing(&mut self) {
        let Some(editor) = &mut self.editor else { return };
        editor.find_completions();
        let entered = editor.base.document().and_then(|document| entry::edits(document, &editor.row, &editor.text()));
        match entered.and_then(|(field, edits)| Ok((field, self.work.edited(&editor.base, &edits)?))) {
            Ok((field, version)) => {
                (self.work.now, self.work.previous) = (version, editor.base.clone());
                self.rows[self.cursor].field = field;
                editor.problem = None;
            }
            Err(error) => (self.work.now, editor.problem) = (editor.base.clone(), Some(error.cause)),
        }
    }

    pub fn finish_typing(&mut self) -> Result<()> {
        if let Some(problem) = self.editor.as_ref().and_then(|editor| editor.problem.as_ref()) {
            return Err(Error::new(format!(
                "{}. Mend it, or press esc to cancel.",
                crate::model::words::excerpt(problem.trim_end_matches('.'))
            )));
        }
        self.editor.take().into_iter().for_each(|editor| self.work.record(editor.base));
        Ok(())
    }

    pub fn cancel_typing(&mut self) {
        if let Some(editor) = self.editor.take() {
            (self.work.now, self.work.previous) = (editor.base.clone(), editor.base);
        }
    }
}
