//! Draws the app.

mod bars;
mod dialog;
mod form;
mod preview;
mod results;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Paragraph, Widget, Wrap};

use super::app::{App, Target};
use super::dialog::Dialog;
use super::text;
use super::theme::{Role, Theme};
use crate::model::words::printable;

const SMALLEST: (u16, u16) = (70, 20);
/// From this height on, the results get more rows.
const TALL: u16 = 32;

/// The screen, with the theme in force and what the mouse can point at.
struct Canvas<'a> {
    buffer: &'a mut Buffer,
    theme: Theme,
    targets: Vec<(Rect, Target)>,
}

impl Canvas<'_> {
    fn span(&self, role: Role, text: impl Into<String>) -> Span<'static> {
        Span::styled(text.into(), self.theme[role])
    }

    /// Draws one row of an area, if the area has that row.
    fn line(&mut self, area: Rect, row: usize, spans: Vec<Span>) -> Rect {
        let row = row_of(area, row);
        Line::from(spans).render(row, self.buffer);
        row
    }

    /// Draws a border, and gives the area inside it.
    fn pane(&mut self, area: Rect, title: &str, is_focused: bool) -> Rect {
        let (border, role, title_role) = if is_focused {
            (BorderType::Thick, Role::Focus, Role::Focus)
        } else {
            (BorderType::Rounded, Role::Border, Role::Title)
        };
        let block = Block::bordered().border_type(border).border_style(self.theme[role]);
        let inner = block.inner(area);
        block.render(area, self.buffer);
        if !title.is_empty() {
            let title = format!(" {} ", text::clipped(title, usize::from(inner.width).saturating_sub(2)));
            self.on_border(inner.x, area.y, vec![self.span(title_role, title)]);
        }
        inner
    }

    /// Writes over a border without taking on its style.
    fn on_border(&mut self, x: u16, y: u16, spans: Vec<Span>) -> Rect {
        let line = Line::from(spans);
        let area = Rect::new(x, y, line.width() as u16, 1).intersection(self.buffer.area);
        self.clear(area);
        line.render(area, self.buffer);
        area
    }

    /// Writes at the right end of a pane's bottom border.
    fn footnote(&mut self, pane: Rect, spans: Vec<Span>) {
        let width = spans.iter().map(Span::width).sum::<usize>() as u16;
        if width + 2 <= pane.width {
            self.on_border(pane.right() - width - 1, pane.bottom().saturating_sub(1), spans);
        }
    }

    fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
        self.buffer.set_style(area, self.theme[Role::Text]);
    }
}

fn row_of(area: Rect, row: usize) -> Rect {
    area.rows().nth(row).unwrap_or_default()
}

/// The first of `height` rows that keep `selected` in view, near the middle.
fn window(selected: usize, length: usize, height: usize) -> usize {
    selected.saturating_sub(height / 2).min(length.saturating_sub(height))
}

pub fn draw(frame: &mut Frame, app: &mut App) {
    let tried = if let Some(Dialog::Picker(picker)) = &app.dialog {
        picker.current().and_then(|item| item.theme.as_ref())
    } else {
        None
    };
    let screen = frame.area();
    let mut canvas =
        Canvas { buffer: frame.buffer_mut(), theme: tried.unwrap_or(&app.theme).clone(), targets: Vec::new() };
    canvas.clear(screen);
    if screen.width < SMALLEST.0 || screen.height < SMALLEST.1 {
        let message = format!(
            "The terminal is too small: {}x{}. nodeplan needs {}x{}.",
            screen.width, screen.height, SMALLEST.0, SMALLEST.1
        );
        Paragraph::new(message).wrap(Wrap { trim: true }).render(screen, canvas.buffer);
    } else {
        draw_panes(&mut canvas, app, screen);
    }
    // The editors draw their own text, so this is the one place that sees all of it.
    for cell in canvas.buffer.content.iter_mut().filter(|cell| !matches!(cell.symbol().as_bytes(), [b' '..=b'~'])) {
        let is_drawing = cell.symbol().chars().all(|c| ('─'..='▟').contains(&c));
        if !is_drawing {
            let symbol = printable(cell.symbol()).replace(['\t', '\n'], " ");
            cell.set_symbol(&symbol);
        }
    }
    app.targets = canvas.targets;
}

fn draw_panes(canvas: &mut Canvas, app: &mut App, screen: Rect) {
    let is_tall = screen.height >= TALL;
    let findings_height = if app.preview.is_zoomed { 0 } else { results::findings_height(app, screen) };
    let [header, body, findings, status, hints] =
        Layout::vertical([Length(1), Fill(1), Length(findings_height), Length(2), Length(1)]).areas(screen);
    bars::header(canvas, app, header);
    bars::status(canvas, app, status);
    bars::hints(canvas, app, hints);
    if app.preview.is_zoomed {
        preview::draw(canvas, app, body);
    } else {
        let is_scripting = app.editor.as_ref().is_some_and(|editor| editor.row.is_script());
        let form_width = match (is_scripting, app.rows.is_empty()) {
            (true, _) => screen.width / 2,
            (_, true) => screen.width / 4,
            // Nearly half of a narrow screen, and a third of a wide one.
            _ => (screen.width.min(100) * 47 / 100).max((screen.width / 3).min(56)),
        };
        let [left, right] = Layout::horizontal([Length(form_width), Fill(1)]).areas(body);
        let [top, values] = Layout::vertical([Fill(1), Length(if is_tall { 7 } else { 5 })]).areas(right);
        preview::draw(canvas, app, top);
        results::values(canvas, app, values);
        results::findings(canvas, app, findings);
        form::draw(canvas, app, left);
    }
    if let Some(open) = &mut app.dialog {
        dialog::draw(canvas, open, screen);
    }
}
