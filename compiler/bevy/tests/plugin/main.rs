//! The plugin in a game with no window. `drawing` needs a graphics adapter, and the `rigfarm` command in `RIGFARM`.

mod drawing;
mod game;
mod loading;
mod playing;
