#![allow(dead_code, unused_imports)]
mod design;
mod facts;
mod model;
mod syntax;
mod lower;
mod merge;
mod render;
