//! The benchmark's floor: reads each file of a folder and takes yaml-rust2's events from it.

use std::error::Error;

use yaml_rust2::parser::{Event, Parser};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("name a folder of YAML files")?;
    let mut events = 0_u64;
    for entry in std::fs::read_dir(folder)? {
        let text = std::fs::read_to_string(entry?.path())?;
        let mut parser = Parser::new_from_str(&text);
        while parser.next_token()?.0 != Event::StreamEnd {
            events += 1;
        }
    }
    println!("{events} events");
    Ok(())
}
