//! Prints the agents of every session in a folder: `cargo run --example agents -- FOLDER`.

use sidetrace::{Library, Reader, select};
use std::io::{self, Read};
use std::path::Path;
use std::{env, fs};

fn main() -> io::Result<()> {
    let Some(folder) = env::args().nth(1) else { return Err(io::Error::other("usage: agents FOLDER")) };
    let folder = fs::canonicalize(folder)?;
    let base = folder.parent().unwrap_or(&folder);
    let mut paths = Vec::new();
    list(&folder, base, &mut paths)?;

    let mut library = Library::default();
    let mut chunk = vec![0; 1 << 20];
    for log in select(&paths) {
        let (mut file, mut reader) = (fs::File::open(base.join(log.path()))?, Reader::new(&log));
        while let length @ 1.. = file.read(&mut chunk)? {
            reader.feed(&chunk[..length]);
        }
        library.add(reader.finish());
    }

    for session in library.report().sessions {
        println!("{:?}: ${:.2}", session.title.unwrap_or(session.id), session.cost.usd);
        for agent in session.agents {
            let skills: Vec<_> = agent.skills.iter().flatten().map(|used| &used.skill).collect();
            println!(
                "  {:?} {:?} ${:.2} {skills:?}",
                agent.subagent_type.unwrap_or(agent.id),
                agent.status,
                agent.cost.usd
            );
        }
    }
    Ok(())
}

fn list(folder: &Path, base: &Path, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            list(&entry.path(), base, paths)?;
        } else if let Ok(path) = entry.path().strip_prefix(base) {
            paths.push(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
        }
    }
    Ok(())
}
