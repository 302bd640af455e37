//! Small glTF files, each about one thing. Expected values are worked out from the glTF 2.0 specification.

mod compressed;
mod drawing;
mod file;
mod playing;
mod posing;
mod reading;
mod writing;
