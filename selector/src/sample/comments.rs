//! Finds samples and their settings in the line comments of a file.
//!
//! ```text
//! // @subtarget -mcpu=generic -mattr=+mul
//! // @assume selectAddress=true
//! // @sample (add (mul i32:$a, i32:$b),
//! //              i32:$c) => MADD
//! ```

use std::ops::Range;

use super::{Problem, Word, WrittenSettings};

/// What a comment can start with.
pub const DIRECTIVES: [&str; 3] = ["@sample", "@subtarget", "@assume"];

/// What stands after `=>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expectation {
    /// The outermost instruction, or `none`.
    Root(Word),
    /// Every instruction, and the range of the list with its brackets.
    Code(Vec<Word>, Range<usize>),
}

impl Expectation {
    fn read(text: &str, offset: usize) -> Result<Expectation, Option<Range<usize>>> {
        let range = trimmed(text, 0..text.len());
        let placed = offset + range.start..offset + range.end;
        if let Some(list) = text[range].strip_prefix('[') {
            let list = list.strip_suffix(']').ok_or(Some(placed.clone()))?.replace(',', " ");
            return Ok(Expectation::Code(words(&list, placed.start + 1).collect(), placed));
        }
        let mut names = words(text, offset);
        let name = names.next().ok_or(None)?;
        names.next().map_or(Ok(Expectation::Root(name)), |extra| Err(Some(extra.range)))
    }
}

/// One `@sample`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenSample {
    /// From the `@` to the end of the last line.
    pub range: Range<usize>,
    /// Where `dag` starts in the file.
    pub start: usize,
    /// The text of the file with comment markers blanked, so that offsets carry over.
    pub dag: String,
    /// What follows `=>`.
    pub expected: Option<Expectation>,
    /// An index into [`Comments::settings`].
    pub settings: usize,
}

/// The directives of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comments {
    /// In the order of the text.
    pub samples: Vec<WrittenSample>,
    /// The state after each `@subtarget` and `@assume`, with the offset from which it holds.
    pub settings: Vec<(usize, WrittenSettings)>,
    /// The mistakes in the directives.
    pub problems: Vec<Problem>,
    /// Words that look like misspelled directives. Other `@` words are left to other tools.
    pub misspellings: Vec<Problem>,
}

/// A cheap test that spares most files a walk over their comments.
pub fn may_have_samples(text: &str) -> bool {
    memchr::memchr_iter(b'@', text.as_bytes())
        .any(|at| matches!(text.as_bytes().get(at + 1), Some(b's' | b'S' | b'a' | b'A')))
}

/// Reads the line comments of `text`, given in order and with their `//`.
pub fn read_comments(text: &str, comments: impl IntoIterator<Item = Range<usize>>) -> Comments {
    let mut found = Comments { settings: vec![Default::default()], ..Comments::default() };
    let mut bodies = comments.into_iter().map(|comment| body(text, comment)).peekable();
    while let Some(line) = bodies.next() {
        if !text[line.clone()].starts_with('@') {
            continue;
        }
        let length = text[line.start + 1..line.end]
            .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .map_or(line.len(), |length| length + 1);
        let directive = line.start..line.start + length;
        let rest = trimmed(text, directive.end..line.end);
        match &text[directive.clone()] {
            "@sample" => {
                let mut dag = without_remark(&text[rest.clone()]).to_owned();
                let mut last = line;
                let mut depth = nesting(&dag);
                // Where the sample ends if it turns out never to close.
                let mut before_prose = None;
                while depth > 0
                    && let Some(next) = bodies.next_if(|next| continues(text, &last, next))
                {
                    let more = without_remark(&text[next.clone()]);
                    if before_prose.is_none() && may_be_prose(&text[..next.start], more) {
                        before_prose = Some((last.clone(), dag.len()));
                    }
                    dag.extend(std::iter::repeat_n(' ', next.start - rest.start - dag.len()));
                    dag.push_str(more);
                    depth += nesting(more);
                    last = next;
                }
                if let Some((line, length)) = before_prose.filter(|_| depth > 0) {
                    last = line;
                    dag.truncate(length);
                }
                found.add_sample(directive.start..last.end, rest.start, dag);
            }
            "@subtarget" => {
                let mut settings = WrittenSettings::default();
                let outcome =
                    settings.read_subtarget(without_remark(&text[rest.clone()]), rest.start);
                found.add_settings(line.end, settings, outcome);
            }
            "@assume" => {
                let mut settings = found.settings_at(line.start).clone();
                let outcome =
                    settings.read_assumptions(without_remark(&text[rest.clone()]), rest.start);
                found.add_settings(line.end, settings, outcome);
            }
            other => {
                let is_close =
                    |known: &&str| strsim::osa_distance(&other.to_lowercase(), known) <= 1;
                if let Some(known) = DIRECTIVES.into_iter().find(is_close) {
                    let problem = Problem::new(directive, format!("`{other}` is not a directive"));
                    found.misspellings.push(problem.suggest(Some(known)));
                }
            }
        }
    }
    found
}

impl Comments {
    /// The settings for a sample at `offset`.
    pub fn settings_at(&self, offset: usize) -> &WrittenSettings {
        let count = self.settings.partition_point(|(from, _)| *from <= offset);
        &self.settings[count.saturating_sub(1)].1
    }

    fn add_settings(
        &mut self,
        from: usize,
        mut settings: WrittenSettings,
        outcome: Result<(), Problem>,
    ) {
        settings.is_broken |= outcome.is_err();
        self.problems.extend(outcome.err());
        self.settings.push((from, settings));
    }

    fn add_sample(&mut self, range: Range<usize>, start: usize, mut dag: String) {
        let mut expected = None;
        if let Some(arrow) = dag.rfind("=>") {
            match Expectation::read(&dag[arrow + 2..], start + arrow + 2) {
                Ok(read) => expected = Some(read),
                Err(range) => self.problems.push(Problem::new(
                    range.unwrap_or(start + arrow..start + arrow + 2),
                    "`=>` takes the name of one instruction, all of them as `[A, B]`, or `none`",
                )),
            }
            dag.truncate(arrow);
        }
        dag.truncate(dag.trim_end().len());
        let settings = self.settings.len() - 1;
        self.samples.push(WrittenSample { range, start, dag, expected, settings });
    }
}

pub(super) fn words(text: &str, offset: usize) -> impl Iterator<Item = Word> {
    let mut end = 0;
    text.split_whitespace().map(move |word| {
        let start = end + text[end..].find(word).unwrap_or(0);
        end = start + word.len();
        Word::at(word, offset + start)
    })
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[range].trim().len()
}

fn body(text: &str, comment: Range<usize>) -> Range<usize> {
    trimmed(text, comment.end - text[comment.clone()].trim_start_matches('/').len()..comment.end)
}

/// A second `//` starts a remark.
fn without_remark(line: &str) -> &str {
    line.split_once("//").map_or(line, |(before, _)| before.trim_end())
}

fn nesting(text: &str) -> isize {
    let step = |byte| isize::from(b"([".contains(&byte)) - isize::from(b")]".contains(&byte));
    text.bytes().map(step).sum()
}

/// Whether a comment starts with a word or a rule, is not indented, and names no value.
fn may_be_prose(before: &str, line: &str) -> bool {
    let indentation = before.len() - before.trim_end_matches([' ', '\t']).len();
    indentation <= 1 && !line.starts_with('(') && !line.contains('$')
}

/// Whether `next` stands alone on the line after `last`, and starts nothing new.
fn continues(text: &str, last: &Range<usize>, next: &Range<usize>) -> bool {
    let between = &text[last.end..next.start];
    let line_breaks = between.matches('\n').count();
    line_breaks <= 1
        && between.trim().bytes().all(|byte| byte == b'/')
        && !DIRECTIVES.iter().any(|directive| text[next.clone()].starts_with(directive))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Comments {
        let mut offset = 0;
        let comments = text.split_inclusive('\n').filter_map(|line| {
            offset += line.len();
            Some(
                offset - line.len() + line.find("//")?..offset - line.len() + line.trim_end().len(),
            )
        });
        read_comments(text, comments)
    }

    #[test]
    fn a_sample_continues_until_it_closes() {
        let text = "// @sample (add $a, // é first\r\n  //  $b) => ADD // why\n// (not this)\n";
        let comments = read(text);
        let [sample] = &comments.samples[..] else { panic!("one sample") };
        assert_eq!(sample.dag.split_whitespace().collect::<Vec<_>>(), ["(add", "$a,", "$b)"]);
        assert_eq!(sample.start + sample.dag.find("$b").unwrap(), text.find("$b").unwrap());
        assert_eq!(
            sample.expected,
            Some(Expectation::Root(Word::at("ADD", text.find("ADD").unwrap())))
        );
    }

    #[test]
    fn a_list_of_instructions_continues_until_it_closes() {
        let text = "// @sample (x) => [A,\n//   B]\n// C\n";
        let names = ["A", "B"].map(|name| Word::at(name, text.find(name).unwrap()));
        let list = text.find('[').unwrap()..text.find(']').unwrap() + 1;
        assert_eq!(read(text).samples[0].expected, Some(Expectation::Code(names.into(), list)));
        assert_eq!(read("// @sample (x) => [A] B").problems.len(), 1);
    }

    #[test]
    fn an_open_sample_stops_at_code_a_blank_line_or_a_directive() {
        let comments = read("// @sample (a\n// @sample (b\ndef X; // c)\n// @sample (d\n\n// e)\n");
        let dags: Vec<_> = comments.samples.iter().map(|sample| sample.dag.as_str()).collect();
        assert_eq!(dags, ["(a", "(b", "(d"]);
    }

    #[test]
    fn a_sample_that_never_closes_leaves_prose_alone() {
        let text =
            "// @sample (a (b,\n//   1) => A\n// The next (one) is wide.\n// @sample (c\n// 2)\n";
        let comments = read(text);
        let written: Vec<_> = comments.samples.iter().map(|it| &text[it.range.clone()]).collect();
        assert_eq!(written, ["@sample (a (b,\n//   1) => A", "@sample (c\n// 2)"]);
        assert_eq!(comments.problems, []);
    }

    #[test]
    fn a_subtarget_starts_afresh() {
        let comments = read(
            "// @subtarget -mcpu=one -mattr=+a,-b\n// @assume select<1, 2>=true, other = false\n\
             // @sample (x)\n// @subtarget -mattr=+c\n// @sample (y)\n",
        );
        let settings = |index: usize| &comments.settings[comments.samples[index].settings].1;
        let assumed: Vec<_> =
            settings(0).assumptions.iter().map(|(name, value)| (&*name.text, *value)).collect();
        assert_eq!(assumed, [("select<1, 2>", true), ("other", false)]);
        assert_eq!(settings(0).features[1], Word::at("-b", 34));
        assert_eq!((settings(1).cpu.as_ref(), settings(1).assumptions.len()), (None, 0));
    }

    #[test]
    fn mistakes_are_found_and_foreign_words_are_not() {
        let comments = read(
            "// @sampel (x)\n// @param a\n// @subtarget -mcup=x\n// @assume f\n// @sample (x) =>\n",
        );
        assert_eq!(comments.misspellings.len(), 1);
        assert_eq!(comments.problems[0].suggestion.as_deref(), Some("-mcpu"));
        assert_eq!(comments.problems.len(), 3);
        assert!(comments.settings.last().unwrap().1.is_broken);
    }
}
