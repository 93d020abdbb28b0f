//! Plans as text and JSON. It knows no terminal.
