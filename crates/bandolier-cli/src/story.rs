//! Events as people and programs read them. Nothing here knows whether they come from a scenario or a recording.

pub(crate) mod json;
pub(crate) mod labels;
pub(crate) mod sentence;
pub(crate) mod timeline;
