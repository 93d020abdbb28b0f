//! Dialogs, over the middle of the screen.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::widgets::Widget;
use unicode_width::UnicodeWidthStr;

use super::{Canvas, row_of, window};
use crate::design::Choice;
use crate::tui::app::Target;
use crate::tui::dialog::{Dialog, Picker, Question};
use crate::tui::preview::highlight::Language;
use crate::tui::text;
use crate::tui::theme::Role;

const WIDEST: u16 = 100;
const LIST_ROWS: usize = 16;
const PREVIEW_ROWS: usize = 24;

pub fn draw(canvas: &mut Canvas, dialog: &mut Dialog, screen: Rect) {
    let room = screen.inner(Margin::new(2, 1)).centered_horizontally(Length(WIDEST));
    // A theme on trial has to be seen as it is.
    if !matches!(dialog, Dialog::Picker(picker) if picker.items.iter().any(|item| item.theme.is_some())) {
        let behind = Rect { height: screen.height - 1, ..screen };
        let faded = Style::reset().patch(canvas.theme[Role::Text]).patch(canvas.theme[Role::Border]);
        canvas.buffer.set_style(behind, faded);
    }
    match dialog {
        Dialog::Question(open) => question(canvas, open, room),
        Dialog::Picker(open) => picker(canvas, open, room),
    }
}

/// Gives the frame, and the area for its content.
fn frame(canvas: &mut Canvas, room: Rect, title: &str, rows: usize) -> (Rect, Rect) {
    let area = room.centered_vertically(Length((rows + 2).min(room.height.into()) as u16));
    canvas.clear(area.outer(Margin::new(1, 0)));
    (area, canvas.pane(area, title, true).inner(Margin::new(1, 0)))
}

fn question(canvas: &mut Canvas, question: &mut Question, room: Rect) {
    let width = usize::from(room.width) - 4;
    let language = if question.is_diff { Language::Diff } else { Language::Plain };
    let rows = |line: &str| {
        let role = language.role_of(line);
        text::wrapped(&format!("{line}\n"), width).into_iter().map(move |row| (role, row))
    };
    let body: Vec<(Role, String)> = question.body.lines().flat_map(rows).collect();
    let gap = usize::from(!body.is_empty() && !question.answers.is_empty());
    let (area, inner) = frame(canvas, room, &question.title, body.len() + gap + question.answers.len());
    let [top, bottom] =
        Layout::vertical([Fill(1), Length(question.answers.len() as u16)]).spacing(gap as u16).areas(inner);
    let hidden = body.len().saturating_sub(top.height.into());
    question.scroll = question.scroll.min(hidden);
    for (index, (role, row)) in body.into_iter().skip(question.scroll).take(top.height.into()).enumerate() {
        canvas.line(top, index, vec![canvas.span(role, row)]);
    }
    if question.scroll < hidden {
        canvas
            .footnote(area, vec![canvas.span(Role::Muted, format!(" page down: {} more ", hidden - question.scroll))]);
    }
    for (index, answer) in question.answers.iter().enumerate() {
        let label = canvas.span(
            if index == question.selected { Role::Selection } else { Role::Text },
            text::padded(&answer.label, width - 3),
        );
        let drawn = canvas.line(bottom, index, vec![canvas.span(Role::Key, format!("{}  ", answer.key)), label]);
        canvas.targets.push((drawn, Target::Option(index)));
    }
}

fn picker(canvas: &mut Canvas, picker: &mut Picker, room: Rect) {
    let has_preview = picker.items.iter().any(|item| item.preview.is_some());
    let list_rows = picker.items.len().min(if has_preview { usize::from(room.height) / 3 } else { LIST_ROWS });
    let (area, inner) = frame(canvas, room, &picker.title, 1 + list_rows + if has_preview { PREVIEW_ROWS } else { 0 });
    let [query, list, preview] = Layout::vertical([Length(1), Length(list_rows as u16), Fill(1)]).areas(inner);
    canvas.line(query, 0, vec![canvas.span(Role::Key, "› ")]);
    picker.query.set_selection_style(canvas.theme[Role::Selection]);
    picker.query.render(Rect { x: query.x + 2, width: query.width - 2, ..query }, canvas.buffer);
    if picker.items.is_empty() {
        return;
    }
    canvas.footnote(
        area,
        vec![canvas.span(Role::Muted, format!(" {} of {} ", picker.matches.len(), picker.items.len()))],
    );
    if picker.matches.is_empty() {
        let advice =
            if picker.typed.is_some() { "Nothing matches. Enter takes what you typed." } else { "Nothing matches." };
        canvas.line(list, 0, vec![canvas.span(Role::Muted, advice)]);
    }
    let rows = choices(canvas, picker.matches.iter().map(|index| &picker.items[*index].choice), picker.selected, list);
    canvas.targets.extend(rows.into_iter().map(|(row, position)| (row, Target::Option(position))));
    if let Some(text) = picker.current().and_then(|item| item.preview.as_ref()) {
        canvas.line(preview, 0, vec![canvas.span(Role::Border, "─".repeat(preview.width.into()))]);
        for (index, row) in
            text::wrapped(text, preview.width.into()).into_iter().enumerate().take(preview.height.into())
        {
            canvas.line(preview, index + 1, vec![canvas.span(Role::Text, row)]);
        }
    }
}

/// Draws the choices around the selected one, and gives the row of each with its position.
pub fn choices<'a>(
    canvas: &mut Canvas,
    all: impl ExactSizeIterator<Item = &'a Choice>,
    selected: usize,
    area: Rect,
) -> Vec<(Rect, usize)> {
    let (width, height) = (usize::from(area.width), usize::from(area.height));
    let top = window(selected, all.len(), height);
    let shown: Vec<&Choice> = all.skip(top).take(height).collect();
    let value_width = shown.iter().map(|choice| choice.value.width() + 2).max().unwrap_or(0).max(18).min(width * 4 / 5);
    for (row, choice) in shown.iter().enumerate() {
        let detail_role = if choice.detail.contains('✗') { Role::Error } else { Role::Muted };
        let (value_role, detail_role) =
            if top + row == selected { (Role::Selection, Role::Selection) } else { (Role::Text, detail_role) };
        let spans = vec![
            canvas.span(value_role, text::padded(&choice.value, value_width)),
            canvas.span(detail_role, text::padded(&choice.detail, width - value_width)),
        ];
        canvas.line(area, row, spans);
    }
    (0..shown.len()).map(|row| (row_of(area, row), top + row)).collect()
}
