//! The playground's kernel: edit, run and debug, with nothing to pass.

use std::time::Instant;

use anyhow::{Result, bail, ensure};

use super::draft_editor::DraftEditor;
use super::editor_pane::{EditorPane, Panel};
use super::modelling::Modelling;
use crate::course::{Step, StepRef};
use crate::debugger::Start;
use crate::kernel::{Language, Launch, Source};
use crate::labs::Place;
use crate::labs::exercise_times::lone_time;
use crate::report::Viewport;
use crate::sim::timing::Profile;
use crate::text::{Line, Style};
use crate::tutor::{PlaygroundKernel, Tutor};
use crate::ui::area::Area;
use crate::ui::document::Document;
use crate::ui::editor::Margin;
use crate::ui::keys::{Command, Keymap};
use crate::ui::lesson::activity::{Activity, Flow, StepContext};
use crate::ui::lesson::columns::Columns;
use crate::ui::link::{Launcher, Link};
use crate::ui::marks::sentence;
use crate::ui::news::News;
use crate::ui::page::Page;
use crate::worker::{Reply, Request, Simulation};

enum SimulationState {
    Running(Box<Launch>),
    Done(Simulation),
    Failed(String),
}

pub struct Sandbox {
    start: String,
    pane: EditorPane,
    /// The latest run, and the source that it was of.
    run: Option<(SimulationState, String)>,
    /// The child that runs the kernel and then models it.
    link: Option<Link>,
    modelling: Modelling,
    shows_time_by_line: bool,
    /// Whether the text is beside the editor, and how wide that text is.
    is_split: bool,
    text_width: usize,
}

impl Sandbox {
    pub fn new(
        PlaygroundKernel { language, start, draft }: PlaygroundKernel,
        tutor: &Tutor,
    ) -> Sandbox {
        let mut editor = DraftEditor::new(&start, language, draft, tutor);
        // Further work on an exercise changes the start of its copy, which is no news.
        editor.news.retain(|news| !matches!(news, News::Notice(_)));
        Sandbox {
            start,
            pane: EditorPane::new(editor),
            run: None,
            link: None,
            modelling: Modelling::default(),
            shows_time_by_line: true,
            is_split: false,
            text_width: Viewport::SMALLEST.width,
        }
    }

    fn start_run(&mut self, launcher: &Launcher) {
        self.pane.draft.poll(Instant::now());
        self.forget_run();
        let (source, width) = (self.pane.source().to_owned(), self.text_width);
        let run = match Launch::from_comments(&source, self.pane.language()) {
            Ok(launch) => {
                let link = self.link.insert(Link::new(Place::Child, launcher));
                let source = Source::new(self.pane.language(), &source);
                link.send(Request::Simulate { source, launch: launch.clone(), width });
                SimulationState::Running(Box::new(launch))
            }
            Err(invalid) => SimulationState::Done(Simulation::refused(&invalid, width)),
        };
        self.run = Some((run, source));
        self.show_outcome();
    }

    fn forget_run(&mut self) {
        (self.run, self.link, self.modelling) = (None, None, Modelling::default());
    }

    /// The result of running exactly what the editor holds.
    fn simulation(&self) -> Option<&Simulation> {
        match &self.run {
            Some((SimulationState::Done(simulation), source)) if source == self.pane.source() => {
                Some(simulation)
            }
            _ => None,
        }
    }

    /// A result takes the editor's place in a narrow window. A refusal does not, since what is
    /// typed next is its mending, and would otherwise be taken for commands.
    fn show_outcome(&mut self) {
        let has_failed = matches!(self.run, Some((SimulationState::Failed(_), _)));
        let has_run = self.simulation().is_some_and(|simulation| simulation.has_run);
        let flagged = self.simulation().map(|it| it.flagged_lines.clone()).unwrap_or_default();
        if (has_run || has_failed) && !self.is_split {
            self.pane.stand_aside();
        }
        if let Some(line) = flagged.first().filter(|_| !has_run) {
            self.pane.draft.editor.go_to_line(*line);
        }
        self.pane.draft.editor.reveal(&flagged);
    }

    /// A refusal stays under the code while that is mended, unless the text beside it shows it.
    fn panel(&self, room: Viewport) -> Panel {
        let Some((SimulationState::Done(simulation), _)) = &self.run else {
            return Panel::default();
        };
        if simulation.has_run || self.is_split {
            return Panel::default();
        }
        let reason = simulation.account.iter().skip(1).filter(|line| line.width() > 0);
        let mut lines: Vec<Line> = reason.take(room.height / 2).cloned().collect();
        lines.push(Line::styled("Esc shows more.", Style::DIM));
        let label = if self.simulation().is_some() { "Run" } else { "Last run, before your edits" };
        Panel { label: label.to_owned(), lines }
    }

    fn open_debugger(&mut self) -> Result<()> {
        if self.simulation().is_some_and(|simulation| !simulation.has_run) {
            bail!("the debugger needs code that can run");
        }
        let launch = Launch::from_comments(self.pane.source(), self.pane.language())?;
        self.pane.open_debugger(&launch, Start::FirstFinding, None);
        Ok(())
    }

    fn margins(&self) -> Vec<Margin> {
        let flagged = self.simulation().map_or(&[][..], |it| &it.flagged_lines);
        let shows_time = self.shows_time_by_line && self.simulation().is_some();
        let margin = |line| Margin {
            is_flagged: flagged.contains(&line),
            cost: self.modelling.cost_of(line).filter(|_| shows_time),
        };
        (1..=self.pane.draft.editor.line_count()).map(margin).collect()
    }

    /// Whether the run has just ended.
    fn follow_run(&mut self) -> bool {
        let (Some((run, source)), Some(link)) = (&mut self.run, &mut self.link) else {
            return false;
        };
        let SimulationState::Running(launch) = run else { return false };
        *run = match link.receive() {
            Some(Reply::Simulated(simulation)) => {
                if simulation.can_be_modelled && self.pane.language() != Language::C {
                    self.modelling
                        .start(Source::new(self.pane.language(), &*source), *launch.clone());
                }
                SimulationState::Done(simulation)
            }
            Some(Reply::Refused(why) | Reply::Lost(why)) => SimulationState::Failed(sentence(&why)),
            _ => return false,
        };
        self.show_outcome();
        true
    }

    /// Whether the time has changed.
    fn follow_modelling(&mut self, tutor: &Tutor) -> bool {
        let Some(link) = &mut self.link else { return false };
        self.modelling.advance(link, None, tutor)
    }

    fn write_time(&self, document: &mut Document) {
        if !self.modelling.is_of(self.pane.source()) {
            return;
        }
        if let Some(profile) = &self.modelling.profile {
            document.extend(lone_time(profile, self.pane.language(), document.area.for_report()));
        }
        let margin_key = if self.shows_time_by_line { "hide time by line" } else { "time by line" };
        self.modelling.write_rest(document, &self.pane, margin_key);
        document.gap();
    }
}

impl Activity for Sandbox {
    fn bind(&self, keymap: &mut Keymap, _at: StepRef, _tutor: &Tutor) {
        keymap.typing = self.pane.typing();
        if !self.pane.has_keyboard && !keymap.is_plain {
            keymap.show(Command::Confirm, "edit");
        }
        if matches!(self.run, Some((SimulationState::Running(_), _))) {
            keymap.show(Command::Cancel, "cancel");
        }
        self.pane.bind_state(keymap);
        self.modelling.bind(keymap, &self.pane);
        keymap.show(Command::Check, "run");
        keymap.show(Command::Debug, "debug");
        if self.pane.has_keyboard {
            keymap.show(Command::Back, "text");
            self.pane.bind(keymap, &[]);
        } else {
            keymap
                .show(Command::Reset, if self.pane.source() == self.start { "" } else { "reset" });
            keymap.bind((!keymap.is_plain).then_some(Command::SwitchPane));
            self.pane.bind(keymap, &[]);
        }
    }

    fn handle(&mut self, command: &Command, context: &mut StepContext) -> Result<Flow> {
        if self.pane.intercept(command) {
            return Ok(Flow::Quiet);
        }
        match command {
            Command::Check => {
                self.start_run(context.launcher);
                return Ok(Flow::Moved);
            }
            Command::Cancel => self.forget_run(),
            Command::TimeByLine => {
                self.shows_time_by_line = !self.shows_time_by_line;
                self.pane.has_keyboard = true;
                if self.shows_time_by_line {
                    self.modelling.reveal_costliest_line(&mut self.pane);
                }
            }
            Command::Debug => self.open_debugger()?,
            Command::Reset => {
                ensure!(self.pane.source() != self.start, "this is already how it starts");
                self.pane.replace(&self.start, "how it starts")?;
                self.forget_run();
            }
            _ if self.pane.handle(command)? => {}
            _ => return Ok(Flow::Ignored),
        }
        Ok(Flow::Quiet)
    }

    fn write(&self, document: &mut Document, _at: StepRef, _tutor: &Tutor) {
        document.gap();
        document.markdown(match self.pane.language() {
            Language::Wgsl => include_str!("launch_wgsl.md"),
            Language::Cuda => include_str!("launch_cuda.md"),
            Language::C => include_str!("launch_c.md"),
        });
        let Some((run, source)) = &self.run else { return };
        document.gap();
        let start = document.row();
        if source != self.pane.source() {
            document.literal(Line::default(), "Last run, before your edits:", Style::DIM);
        }
        match run {
            SimulationState::Running(_) => {
                document.literal(Line::default(), "Running…", Style::DIM)
            }
            SimulationState::Done(simulation) => {
                self.write_time(document);
                document.extend(simulation.account.clone());
            }
            SimulationState::Failed(why) => {
                document.literal(Line::styled("✗ ", Style::BAD.bold()), why, Style::PLAIN);
            }
        }
        document.focus_from(start);
    }

    fn lay_out(&mut self, columns: Columns, _question: Option<Document>, _step: &Step) {
        (self.is_split, self.text_width) = (columns.is_split, columns.text.width);
        if let Some(room) = columns.pane.window()
            && self.pane.is_shown(columns.is_split)
        {
            self.pane.lay_out(room, self.margins(), self.panel(room));
        }
    }

    fn has_pane(&self, is_split: bool) -> bool {
        self.pane.is_shown(is_split)
    }

    fn draw_pane(&self, area: Area, _at: StepRef, _tutor: &Tutor) -> Page {
        self.pane.draw(area)
    }

    fn has_keyboard(&self) -> bool {
        self.pane.has_keyboard
    }

    fn set_keyboard(&mut self, has_keyboard: bool) {
        (self.pane.has_keyboard, self.pane.is_standing_aside) = (has_keyboard, false);
    }

    fn is_modal(&self) -> bool {
        self.has_keyboard()
    }

    fn busy_message(&self) -> Option<&str> {
        match &self.run {
            Some((SimulationState::Running(_), _)) => Some("Running the code."),
            _ if self.modelling.is_busy() => Some("Simulating its time."),
            _ => None,
        }
    }

    fn profiled(&self) -> Option<(&Profile, &Source)> {
        self.modelling.profiled(&self.pane)
    }

    fn source(&self) -> Option<&str> {
        Some(self.pane.source())
    }

    fn language(&self) -> Option<Language> {
        Some(self.pane.language())
    }

    fn deadline(&self) -> Option<Instant> {
        self.pane.draft.deadline()
    }

    fn advance(&mut self, now: Instant, area: Area, context: &mut StepContext) -> Flow {
        self.pane.advance(now, area);
        let has_run = self.follow_run();
        let has_time = self.follow_modelling(context.tutor);
        if has_run || has_time { Flow::Moved } else { Flow::Quiet }
    }

    fn take_news(&mut self) -> Vec<News> {
        self.pane.take_news()
    }
}
