use crate::debugger::{Debugger, Start};
use crate::kernel::{Language, Launch, Source};
use crate::report::{Action, ControlKey, RESERVED_KEYS, Viewport};
use crate::text::{Glyphs, plain_text};

const COLUMNS: &str = "void columns(const float* m, float* sums, int n) {
    for (int j = 0; j < n; j++) {
        float sum = 0;
        for (int i = 0; i < n; i++)
            if (m[i * n + j] > 0.5f)
                sum += 1;
        sums[j] = sum;
    }
}";
const SQUARE: &str = "cores 1; buffer m = random:16384; buffer sums = zeros:128; arg n = 128";

fn open(text: &str, launch: &str, start: Start) -> Debugger {
    let lines: String = launch.split(';').map(|line| format!("//! {line}\n")).collect();
    let launch = Launch::from_comments(&lines, Language::C).unwrap();
    Debugger::open(&Source::new(Language::C, text), &launch, start).unwrap()
}

fn press(debugger: &mut Debugger, key: char, reply: &str) -> anyhow::Result<()> {
    debugger.act(&Action::Control { key: key.into(), reply: reply.to_owned() })
}

fn picture(debugger: &Debugger) -> String {
    plain_text(&debugger.frame(Viewport::SMALLEST).lines, Glyphs::Unicode)
}

#[test]
fn misses_evictions_and_guesses_have_their_pictures() {
    let mut debugger = open(COLUMNS, SQUARE, Start::Beginning);
    let mut pictures = Vec::new();
    for key in ['w', 'm', 'x', 'v'] {
        press(&mut debugger, key, "").unwrap();
        pictures.push(picture(&debugger));
    }
    press(&mut debugger, 'v', "").unwrap();
    let (at, glyphs) = (debugger.at as u64, Glyphs::Ascii);
    debugger.act(&Action::Seek(at + 700)).unwrap();
    pictures.push(plain_text(
        &debugger.frame(Viewport { width: 158, height: 20, glyphs }).lines,
        glyphs,
    ));
    debugger.act(&Action::Seek(at)).unwrap();
    assert_eq!(picture(&debugger), pictures[2]);
    insta::assert_snapshot!(pictures.join("\n\n"));
}

#[test]
fn the_running_totals_end_at_the_counts_of_an_untraced_run() {
    let text = "typedef struct { char tag; double x; float more[5]; } P;
        float f(const float* v, P* p, int n) {
            char seen[40] = {0}; float4 t = splat4(0.0f);
            for (int i = 0; i + 4 <= n; i++) {
                t += load4(v + i); seen[i % 40]++; p[i % 9] = p[(i + 1) % 9];
                switch (seen[3]) { case 1: t.x = 0; break; case 2: continue; }
                if (v[i] < 0.5f && seen[7]) t.y += 1;
            }
            return sum4(t); }";
    let launch = "cores 1; buffer v = random:200; buffer p = zeros:63; arg n = 200";
    let debugger = open(text, launch, Start::Beginning);
    let (record, all) = (debugger.group.trace.core.as_ref().unwrap(), debugger.outcome.counters);
    assert_eq!(record.steps.len(), debugger.steps().len());
    let end = record.steps.last().unwrap().totals;
    assert_eq!(
        [end.instructions, end.accesses, end.l1_misses, end.branches, end.mispredictions],
        [all.instructions, all.loads + all.stores, all.l1_misses, all.branches, all.mispredictions]
    );
}

#[test]
fn a_run_that_is_cut_short_still_reaches_its_evictions() {
    let text = "int f(const int* v) { int s = 0;
        for (int i = 0; i < 600; i++) { for (int k = 0; k < 200; k++) s += k; s += v[16 * i]; }
        return s; }";
    let mut debugger = open(text, "cores 1; buffer v = zeros:9600", Start::Beginning);
    press(&mut debugger, 'x', "").unwrap();
    let shown = picture(&debugger);
    for part in
        ["This run is long", "i = 512", "in v[8192..8207]  out v[0..15]", "512 of 512 lines full"]
    {
        assert!(shown.contains(part), "{shown}");
    }
    press(&mut debugger, 'v', "").unwrap();
    assert!(picture(&debugger).contains("The code reads v[8192] = 0."));
}

#[test]
fn it_opens_at_a_fault_or_at_what_makes_a_line_costly() {
    let unset = "int f(int n) {\nint s;\ns += n;\nreturn s; }";
    let debugger = open(unset, "cores 1; arg n = 1", Start::FirstFinding);
    assert_eq!(debugger.step().unwrap().line, 3);
    assert!(picture(&debugger).contains("reads `s` on line 3"));
    assert!(picture(&open(COLUMNS, SQUARE, Start::CostliestLine(5))).contains("out m[0..15]"));
}

#[test]
fn no_key_leads_to_a_gpus_words() {
    let text = "void f(int* out, int n) { int c = core_id();
        for (int i = 0; i < n; i++) out[c] += out[i];
        printf(\"%d\\n\", c); }";
    let launch = "cores 2; buffer out = iota:8; arg n = 9";
    for start in [Start::FirstFinding, Start::CostliestLine(9), Start::OtherSchedule] {
        let (mut debugger, mut seen) = (open(text, launch, start), String::new());
        seen += &picture(&debugger);
        for reply in ["1", "out[5]", "4", "2"] {
            for control in debugger.controls() {
                let ControlKey::Char(key) = control.key else { panic!("{:?}", control.key) };
                assert!(!RESERVED_KEYS.contains(key), "{key}");
                let refusal = press(&mut debugger, key, reply).err().map(|why| why.to_string());
                seen += &format!("{} {:?} {refusal:?}", control.label, control.prompt);
                seen += &picture(&debugger);
            }
        }
        for word in ["thread", "warp", "block", "lane", "kernel", "gpu", "group", "buffer"] {
            assert!(!seen.to_lowercase().contains(word), "{word} in {seen}");
        }
    }
}
