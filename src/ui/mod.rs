//! Screens, widgets, theme and keys. Events change state, and drawing reads it.

mod app;
mod class;
mod document;
mod editor;
mod escapes;
mod events;
mod field;
mod help;
mod input;
mod keys;
mod lesson;
mod link;
mod map;
mod marks;
mod page;
mod plain;
mod preview;
mod seat;
mod study;
mod terminal;
mod theme;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::Result;

pub use app::{App, Effect};
pub use class::{Dashboard, watch};
use events::Event;
pub use input::{Input, Key};
pub use link::Launcher;
pub use plain::run_plain;
pub use preview::Preview;
pub use seat::Seat;
pub use terminal::Terminal;
pub use theme::Theme;

/// The terminal's size as columns and rows, if there is one.
pub fn terminal_size() -> Option<(usize, usize)> {
    crossterm::terminal::size().ok().map(|(width, height)| (width.into(), height.into()))
}

/// Runs the app until the learner quits or the terminal goes away.
pub fn run(theme: Theme, mut app: App) -> Result<()> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    let (sender, events) = events::listen(&is_interrupted)?;
    app.wake_with(Arc::new(move || drop(sender.send(Event::Wake))));
    let mut terminal = Terminal::enter(theme)?;
    while !is_interrupted.load(Ordering::SeqCst) {
        app.resize(terminal.size());
        app.advance(Instant::now());
        if let Some(failure) = app.failure.take() {
            return Err(failure);
        }
        terminal.draw_with(app.glyphs());
        terminal.show(app.draw())?;
        let event = match app.deadline() {
            Some(deadline) => {
                events.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
            }
            None => events.recv().ok(),
        };
        match event {
            Some(Event::Inputs(inputs, _reader_waits)) => {
                for input in inputs {
                    match app.handle(input) {
                        Some(Effect::Quit) => return Ok(()),
                        Some(Effect::Repaint) => terminal.take_over()?,
                        Some(Effect::Suspend) => suspend(&mut terminal)?,
                        Some(Effect::Edit(file)) => {
                            match terminal.lend(|| editor::edit_outside(&file, &events))? {
                                Ok(ControlFlow::Break(())) => return Ok(()),
                                Ok(ControlFlow::Continue(())) => {}
                                Err(error) => app.warn(&format!("{error:#}")),
                            }
                            is_interrupted.store(false, Ordering::SeqCst);
                            app.advance(Instant::now());
                        }
                        None => {}
                    }
                }
            }
            #[cfg(unix)]
            Some(Event::Suspend) if app.tutor.access.is_confined() => {}
            #[cfg(unix)]
            Some(Event::Suspend) => suspend(&mut terminal)?,
            #[cfg(unix)]
            Some(Event::Continued) => terminal.take_over()?,
            Some(Event::End) => return Ok(()),
            Some(Event::Wake) | None => {}
        }
    }
    Ok(())
}

fn suspend(terminal: &mut Terminal) -> Result<()> {
    terminal.lend(|| {
        #[cfg(unix)]
        events::stop_until_continued();
    })
}

#[cfg(test)]
mod tests;
