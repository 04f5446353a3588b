//! JUnit XML: a suite for each file, a failed test for each finding, a passed one for a clean file.

use std::collections::BTreeMap;
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{CheckResult, Diagnostic};
use crate::cli::output::printable;

type Xml<'a> = Writer<&'a mut dyn Write>;

#[derive(Default)]
struct Suite<'a> {
    findings: Vec<&'a Diagnostic<'a>>,
    errors: Vec<&'a str>,
}

impl Suite<'_> {
    fn tests(&self) -> usize {
        (self.findings.len() + self.errors.len()).max(1)
    }
}

pub fn write(out: &mut dyn Write, report: &CheckResult) -> io::Result<()> {
    let mut suites: BTreeMap<_, _> =
        report.checked.iter().map(|&path| (path, Suite::default())).collect();
    for diagnostic in &report.diagnostics {
        suites.entry(&diagnostic.place.file.path).or_default().findings.push(diagnostic);
    }
    for failure in report.failures {
        suites.entry(&failure.path).or_default().errors.push(&failure.message);
    }

    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let tests = suites.values().map(Suite::tests).sum();
    let totals = totals(tests, report.diagnostics.len(), report.failures.len());
    xml.create_element("testsuites")
        .with_attribute(("name", "harnesslint"))
        .with_attributes(totals.iter().map(|(name, number)| (*name, number.as_str())))
        .write_inner_content(|xml| {
            suites.iter().try_for_each(|(path, suite)| write_suite(xml, &printable(path), suite))
        })?;
    writeln!(xml.into_inner())
}

fn totals(tests: usize, failures: usize, errors: usize) -> [(&'static str, String); 3] {
    [("tests", tests), ("failures", failures), ("errors", errors)]
        .map(|(name, number)| (name, number.to_string()))
}

fn write_suite(xml: &mut Xml, path: &str, suite: &Suite) -> io::Result<()> {
    let totals = totals(suite.tests(), suite.findings.len(), suite.errors.len());
    let whole_file = [("name", "harnesslint"), ("classname", path), ("file", path)];
    xml.create_element("testsuite")
        .with_attribute(("name", path))
        .with_attributes(totals.iter().map(|(name, number)| (*name, number.as_str())))
        .write_inner_content(|xml| {
            if suite.findings.is_empty() && suite.errors.is_empty() {
                xml.create_element("testcase").with_attributes(whole_file).write_empty()?;
            }
            for message in &suite.errors {
                let case = xml.create_element("testcase").with_attributes(whole_file);
                case.write_inner_content(|xml| {
                    let error = xml.create_element("error");
                    error.with_attribute(("message", &*printable(message))).write_empty().map(drop)
                })?;
            }
            suite.findings.iter().try_for_each(|finding| write_finding(xml, path, finding))
        })
        .map(drop)
}

fn write_finding(xml: &mut Xml, path: &str, finding: &Diagnostic) -> io::Result<()> {
    let start = finding.place.start();
    let name = format!("{} at {}:{}", finding.rule.name, start.line, start.column);
    let details = format!("{}: {}", finding.place, finding.description());
    xml.create_element("testcase")
        .with_attributes([("name", name.as_str()), ("classname", path), ("file", path)])
        .with_attribute(("line", start.line.to_string().as_str()))
        .write_inner_content(|xml| {
            xml.create_element("failure")
                .with_attribute(("type", finding.severity.name()))
                .with_attribute(("message", &*printable(&finding.message)))
                .write_text_content(BytesText::new(&details))
                .map(drop)
        })
        .map(drop)
}
