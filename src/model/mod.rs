//! Types that every stage shares.

pub mod error;
pub mod field;
pub mod group;
pub mod kube;
pub mod limits;
pub mod net;
pub mod observation;
pub mod opaque;
pub mod platform;
pub mod text;
pub mod tree;
pub mod words;
