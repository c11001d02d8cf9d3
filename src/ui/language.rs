//! Choosing the language for kernels: the question at the foot of a step, and a page of its own.

use super::area::Area;
use super::document::Document;
use super::keys::{Command, Keymap};
use super::list_cursor::ListCursor;
use super::marks::pointer;
use super::page::Page;
use super::scroll::Scroll;
use crate::kernel::Language;
use crate::text::{Line, Style};

const QUESTION: &str = "Which language will you write kernels in? You can change it at any time.";
const EITHER_WAY: &str = "Both have the same lessons, exercises and debugger. You keep your progress \
                          when you change, and a draft in each.";

fn about(language: Language) -> &'static str {
    match language {
        Language::Wgsl => {
            "WebGPU's small, strict language, which runs on any make of GPU. It is the gentler \
             start, but few books or jobs use it."
        }
        Language::Cuda | Language::C => {
            "NVIDIA's C++, which most books and jobs use. It lets more mistakes through. Here it \
             needs no NVIDIA GPU and no toolkit."
        }
    }
}

/// It takes no key from the step that it stands under: Enter acts there as well as answering.
pub fn question(area: Area) -> Vec<Line> {
    let mut document = Document::new(area);
    document.literal(Line::styled("? ", Style::WARN), QUESTION, Style::STRONG);
    for (language, command) in
        Language::FOR_GPU.into_iter().zip([Command::Confirm, Command::TakeCuda])
    {
        let name = language.name();
        let marker = match area.is_plain() {
            true => Line::from(format!("{name}: ")),
            false => Line::styled(format!("  {:<6}", command.key().to_string()), Style::HEADING)
                .with(format!("{name}  "), Style::STRONG),
        };
        document.literal(marker, about(language), Style::PLAIN);
    }
    if area.is_plain() {
        let how = "To keep WGSL, carry on with the step. For CUDA, type cuda.";
        document.literal(Line::default(), how, Style::PLAIN);
    }
    document.into_lines()
}

/// For the rule under the header, when the step leaves no room for the question.
pub fn short_question() -> Line {
    Line::styled("? ", Style::WARN)
        .with("This is WGSL. To take the course in CUDA instead, press ", Style::STRONG)
        .with(Command::Language.key().to_string(), Style::HEADING)
}

/// What plain mode prints in place of the page.
pub fn in_words(current: Language) -> String {
    let mut text = format!("The course is in {}. {EITHER_WAY}\n", current.name());
    for language in Language::FOR_GPU {
        text += &format!("{}: {}\n", language.name(), about(language));
    }
    text + "To change, type language wgsl or language cuda."
}

pub struct LanguagePage {
    current: Language,
    cursor: ListCursor,
    scroll: Scroll,
}

impl LanguagePage {
    pub fn new(current: Language) -> LanguagePage {
        let mut cursor = ListCursor::new(Language::FOR_GPU.len());
        cursor.select(Language::FOR_GPU.iter().position(|it| *it == current).unwrap_or(0));
        LanguagePage { current, cursor, scroll: Scroll::default() }
    }

    pub fn selected(&self) -> Language {
        Language::FOR_GPU[self.cursor.selected()]
    }

    pub fn bind(&self, keymap: &mut Keymap) {
        keymap.show(Command::Confirm, &format!("take {}", self.selected().name()));
        keymap.show(Command::Up, "choose");
        keymap.show(Command::Down, "choose");
        keymap.bind([Command::Pick(Language::FOR_GPU.len())]);
        keymap.show(Command::Back, "close");
    }

    /// Whether the page stays open.
    pub fn handle(&mut self, command: &Command) -> bool {
        self.scroll.follow();
        self.cursor.handle(command)
    }

    pub fn lay_out(&mut self, area: Area) {
        let mut document = Document::new(area);
        document.markdown("Which language will you write kernels in?");
        for (index, language) in Language::FOR_GPU.into_iter().enumerate() {
            document.gap();
            let (start, is_selected) = (document.row(), language == self.selected());
            let style = if is_selected { Style::SELECTED } else { Style::STRONG };
            let remark = if language == self.current { "  in use" } else { "" };
            let name = pointer(is_selected).with(format!("{} ", index + 1), Style::DIM);
            document.extend([name.with(language.name(), style).with(remark, Style::DIM)]);
            document.literal("    ".into(), about(language), Style::PLAIN);
            self.cursor.keep_in_view(index, &mut document, start);
        }
        document.gap();
        document.markdown(EITHER_WAY);
        self.scroll.lay_out(document);
    }

    pub fn draw(&self) -> Page {
        Page { title: Line::styled("Language", Style::STRONG), ..Page::of(self.scroll.draw()) }
    }
}
