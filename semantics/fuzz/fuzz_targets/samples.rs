//! Any file of samples gives answers, or mistakes at real places.

#![no_main]

use ide::analysis::Snapshot;
use ide::selection::{Breadth, SampleFile, Session};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, _) = evaluate::decode(bytes);
    let file = SampleFile::standalone("samples.td".into(), text.as_ref().into());
    tdls_fuzz::with_toy(|toy| {
        let snapshot = Snapshot::new(&toy.database);
        let session = Session::new(&snapshot).unwrap();
        for finding in session.findings(&file) {
            assert!(text.get(finding.problem.range).is_some());
        }
        for sample in &file.comments.samples {
            _ = session.explain_sample(&file, sample, Breadth::All, &[]).map(|it| it.markdown());
        }
    });
});
