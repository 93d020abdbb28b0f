//! The form: the focused section and as many others as fit are open, and the rest are a line each.

use ratatui::layout::Rect;
use ratatui::text::Span;
use ratatui::widgets::Widget;

use super::{Canvas, row_of, window};
use crate::model::observation::Severity;
use crate::tui::action::Action;
use crate::tui::app::{App, Focus, Target};
use crate::tui::form::editor::Editor;
use crate::tui::form::layout::{Control, SECTIONS};
use crate::tui::form::{Level, Row};
use crate::tui::text;
use crate::tui::theme::Role;

const LABEL_WIDTH: usize = 15;
const COMPLETIONS_SHOWN: usize = 7;

pub fn draw(canvas: &mut Canvas, app: &mut App, area: Rect) {
    canvas.targets.push((area, Target::Pane(Focus::Form)));
    if app.rows.is_empty() {
        return source(canvas, app, area);
    }
    let editing_area = match app.editor.as_ref().filter(|editor| editor.row.is_script()) {
        Some(editor) => canvas.pane(area, &editor.row.field.to_string(), true),
        None => sections(canvas, app, area),
    };
    if let Some(editor) = &mut app.editor {
        typing(canvas, editor, editing_area);
    }
}

fn source(canvas: &mut Canvas, app: &App, area: Rect) {
    let inner = canvas.pane(area, "Shown as it is", false).inner(ratatui::layout::Margin::new(1, 0));
    let key = |action| app.keymap.key(action);
    let groups = if app.groups.len() > 1 {
        format!("\n\n{} chooses another of its {} groups.", key(Action::Groups), app.groups.len())
    } else {
        String::new()
    };
    let about = format!(
        "{}\n\nIts mistakes are intact.\n\n{} imports it as a design, to edit and fix.{groups}",
        app.work.now.subject.file,
        key(Action::Import)
    );
    for (index, row) in text::wrapped(&about, inner.width.into()).into_iter().enumerate() {
        canvas.line(inner, index, vec![canvas.span(Role::Text, row)]);
    }
}

/// Gives the area of the focused row's value.
fn sections(canvas: &mut Canvas, app: &App, area: Rect) -> Rect {
    let current = app.row().map_or(0, |row| row.section);
    let members = |section: usize| (0..app.rows.len()).filter(move |index| app.rows[*index].section == section);
    let mut heights = [1; SECTIONS.len()];
    // Short of room, the sections that are furthest away give up their line.
    let shown = usize::from(area.height).saturating_sub(5).clamp(1, SECTIONS.len());
    let first = window(current, SECTIONS.len(), shown);
    let mut spare = usize::from(area.height).saturating_sub(shown);
    for section in [current].into_iter().chain((first..first + shown).filter(|section| *section != current)) {
        let more = members(section).count() + 1;
        let more = if section == current {
            more.min(spare)
        } else if more <= spare && area.height > 20 {
            more
        } else {
            0
        };
        (heights[section], spare) = (1 + more, spare - more);
    }
    let severities: Vec<Option<Severity>> =
        (0..app.rows.len()).map(|index| app.finding_of(index).map(|finding| finding.severity)).collect();
    let (mut y, mut value_area) = (area.y, Rect::default());
    for (section, height) in heights.into_iter().enumerate().skip(first).take(shown) {
        let (place, title) =
            (Rect { y, height: height as u16, ..area }, format!("{} {}", section + 1, SECTIONS[section].title));
        y = place.bottom();
        canvas.targets.push((place, Target::Section(section)));
        let members: Vec<usize> = members(section).collect();
        if height < 3 {
            let values: Vec<String> = members.iter().filter_map(|index| brief(&app.rows[*index])).collect();
            let summary = if values.is_empty() { "none".into() } else { values.join(", ") };
            let spans = vec![
                mark(canvas, members.iter().filter_map(|index| severities[*index]).max()),
                canvas.span(Role::Title, format!(" {title:<11}")),
                canvas.span(Role::Muted, text::clipped(&summary, usize::from(area.width) - 14)),
            ];
            canvas.line(place, 0, spans);
            continue;
        }
        let inner = canvas.pane(place, &title, section == current && app.focus == Focus::Form);
        let position = members.iter().position(|index| *index == app.cursor).unwrap_or(0);
        let top = window(position, members.len(), inner.height.into());
        if members.len() > inner.height.into() {
            canvas.footnote(place, vec![canvas.span(Role::Muted, format!(" {} of {} ", position + 1, members.len()))]);
        }
        for (line, index) in inner.rows().zip(&members[top..]) {
            let value = row(canvas, app, *index, severities[*index], line);
            value_area = if *index == app.cursor { value } else { value_area };
        }
    }
    value_area
}

/// A value for a closed section, with its name where it means nothing alone.
fn brief(row: &Row) -> Option<String> {
    let summary = row.summary().filter(|_| row.level != Level::Detail)?;
    let needs_label = matches!(row.control, Control::Number | Control::Switch | Control::Tristate);
    Some(if needs_label { format!("{} {summary}", row.label.to_lowercase()) } else { summary })
}

fn mark(canvas: &Canvas, severity: Option<Severity>) -> Span<'static> {
    severity.map_or(Span::raw(" "), |severity| canvas.span(severity.into(), severity.symbol()))
}

/// Gives the area of the value.
fn row(canvas: &mut Canvas, app: &App, index: usize, severity: Option<Severity>, area: Rect) -> Rect {
    let row = &app.rows[index];
    let editor = app.editor.as_ref().filter(|_| index == app.cursor);
    let severity = editor.and_then(|editor| editor.problem.as_ref()).map(|_| Severity::Error).or(severity);
    let design = app.work.now.subject.document().map(|document| &document.design);
    let is_ignored = app.why_ignored(row).is_some();
    let label = match row.level {
        Level::Single | Level::Heading => text::padded(row.label, LABEL_WIDTH),
        Level::Entry => " · ".into(),
        Level::Detail => text::padded(&format!("   {}", row.label), LABEL_WIDTH),
    };
    let label_width = label.chars().count() as u16 + 1;
    let value_area = Rect { x: area.x + label_width, width: area.width.saturating_sub(label_width), ..area };
    let (role, value) = match (row.summary(), severity) {
        (Some(value), Some(severity)) => (severity.into(), value),
        (Some(value), None) => (if row.inherited_from.is_some() { Role::Inherited } else { Role::Text }, value),
        _ if is_ignored => (Role::Muted, "ignored here".into()),
        _ if row.level == Level::Heading => (Role::Muted, "+ add".into()),
        _ if row.control == Control::Switch => (Role::Muted, "off".into()),
        _ => (Role::Muted, design.and_then(|design| design.default_of(row.spec.key)).unwrap_or("–").into()),
    };
    let suffix = match (row.inherited_from.is_some(), row.control == Control::Pick && row.level != Level::Heading) {
        (true, _) => "↑",
        (false, true) => "▾",
        (false, false) => " ",
    };
    let mut spans = vec![
        mark(canvas, severity),
        canvas.span(if is_ignored { Role::Muted } else { Role::Text }, label),
        canvas.span(role, text::padded(&value, usize::from(value_area.width).saturating_sub(1))),
        canvas.span(Role::Muted, suffix),
    ];
    if index == app.cursor && app.focus == Focus::Form && editor.is_none() {
        spans[1..].iter_mut().for_each(|span| span.style = canvas.theme[Role::Selection]);
    }
    canvas.line(area, 0, spans);
    canvas.targets.push((area, if editor.is_some() { Target::Pane(Focus::Form) } else { Target::Row(index) }));
    value_area
}

fn typing(canvas: &mut Canvas, editor: &mut Editor, area: Rect) {
    canvas.clear(area);
    editor.area.set_style(canvas.theme[if editor.problem.is_some() { Role::Error } else { Role::Text }]);
    editor.area.set_placeholder_style(canvas.theme[Role::Muted]);
    editor.area.set_selection_style(canvas.theme[Role::Selection]);
    if editor.row.is_script() {
        editor.area.set_line_number_style(canvas.theme[Role::Muted]);
    }
    editor.area.render(area, canvas.buffer);
    if editor.completions.is_empty() {
        return;
    }
    let cursor = row_of(area, editor.area.cursor().0.saturating_sub(editor.area.scroll_offset().0.into()));
    let height = editor.completions.len().min(COMPLETIONS_SHOWN) as u16 + 2;
    let y = if cursor.bottom() + height < canvas.buffer.area.bottom() {
        cursor.bottom()
    } else {
        cursor.y.saturating_sub(height)
    };
    let place = Rect::new(area.x.saturating_sub(1), y, 56, height).intersection(canvas.buffer.area);
    canvas.clear(place);
    let inner = canvas.pane(place, "", false);
    super::dialog::choices(canvas, editor.completions.iter(), editor.selected, inner);
}
