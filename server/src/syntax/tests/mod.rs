//! Tests of the parser, and the pipeline that they share.

mod block_parser;
mod incremental;
mod ranges;
mod recovery;
mod suite;

use super::Tree;

fn parse(text: &str) -> Tree {
    Tree::parse(text.to_owned())
}

const PIPELINE: &str = r##"# A pipeline with one of everything.
pipeline:
  identifier: demo
  tags: {}
  stages:
    - stage:  # first
        identifier: one
        description: >-
          folded é
          text
        spec:
          steps:
          - step:
              type: "Run"
              identifier: 'it''s'
              spec:
                command: |
                  echo "# not a comment" [a]

                  echo 🚀
                env: {A: b, C: [1, 2]}
          # between
          - parallel:
            - step:
                type: Wait
                empty:
            -
              step: plain
                over lines
    - stage:
        identifier: two
        keep: |+
          x

        list:
          - a
          - "b\n"
  after: true
"##;
