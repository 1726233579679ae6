//! Who is in a class, and which of its files are whose. A zip is read in place, one student at a time, so that no
//! student's files count against another's limits.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use super::copy::{WorkingCopy, is_hidden};
use super::gradescope::{self, METADATA};
use super::site::{self, SiteName};
use super::{archive, work};

const DEEPEST_WRAPPING: usize = 8;
const LONGEST_METADATA: u64 = 256 << 20;

#[derive(Clone, Default)]
pub struct Person {
    pub name: String,
    pub id: String,
}

/// The work of one student, or of one group.
#[derive(Default)]
pub struct Student {
    pub submission: String,
    pub people: Vec<Person>,
    pub is_late: bool,
    layout: Layout,
    /// Oldest first: a rank, the file or folder in the class, and its place in the working copy.
    parts: Vec<(u128, PathBuf, PathBuf)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Layout {
    Canvas,
    Gradescope,
    Moodle,
    #[default]
    Plain,
}

enum Source {
    Folder(PathBuf),
    /// With each entry's path, whether it is a folder, and its index, in order of path.
    Zip(Mutex<ZipArchive<BufReader<File>>>, Vec<(PathBuf, bool, usize)>),
}

/// A name in a folder of the class, and whether it is a folder.
type Entry = (PathBuf, bool);

impl Source {
    fn open(path: &Path) -> Result<Self> {
        if fs::metadata(path)?.is_dir() {
            return Ok(Self::Folder(path.into()));
        }
        let zip = ZipArchive::new(BufReader::new(File::open(path)?))
            .context("a class is a folder or a whole zip file; unpack any other archive first")?;
        let entry =
            |index| archive::name_in_zip(&zip, index).map(|(path, is_folder)| (path, is_folder, index));
        let mut entries = (0..zip.len()).map(entry).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        Ok(Self::Zip(zip.into(), entries))
    }

    /// What a folder holds, in order, without what is hidden.
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let mut entries: Vec<Entry> = match self {
            Self::Folder(root) => fs::read_dir(root.join(folder))?
                .map(|entry| entry.map(|entry| (entry.file_name().into(), entry.path().is_dir())))
                .collect::<io::Result<_>>()?,
            Self::Zip(_, entries) => below(entries, folder)
                .filter_map(|(rest, is_folder, _)| {
                    Some((rest.iter().next()?.into(), is_folder || rest.iter().count() > 1))
                })
                .collect(),
        };
        entries.retain(|(name, _)| !is_hidden(name.as_os_str()));
        entries.sort();
        entries.dedup();
        Ok(entries)
    }

    fn read(&self, file: &Path) -> io::Result<String> {
        match self {
            Self::Folder(root) => io::read_to_string(File::open(root.join(file))?.take(LONGEST_METADATA)),
            Self::Zip(zip, entries) => {
                let (.., index) = below(entries, file).next().ok_or(io::ErrorKind::NotFound)?;
                let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
                io::read_to_string(zip.by_index(index)?.take(LONGEST_METADATA))
            }
        }
    }

    /// The folder that holds the students. An export may be wrapped in folders, which must not pass for one student.
    fn top(&self, is_ours: impl Fn(&Path) -> bool) -> io::Result<PathBuf> {
        let mut folder = PathBuf::new();
        loop {
            let mut entries = self.list(&folder)?;
            entries.retain(|(name, _)| !is_ours(&folder.join(name)));
            let is_of_one_student = |(name, _): &Entry| {
                work::is_makefile(name)
                    || ["nqueens", "src"].iter().any(|known| name.as_os_str().eq_ignore_ascii_case(known))
            };
            let is_exported = entries.iter().any(|(name, is_folder)| {
                name == Path::new(METADATA) || site::read(&name.to_string_lossy(), *is_folder).is_some()
            });
            let students: Vec<&Entry> = entries
                .iter()
                .filter(|(name, is_folder)| *is_folder || archive::stem(name).is_some())
                .collect();
            match students[..] {
                _ if is_exported => return Ok(folder),
                _ if entries.iter().any(is_of_one_student) => return Ok(PathBuf::new()),
                [(name, true)] if folder.iter().count() < DEEPEST_WRAPPING => folder.push(name),
                [_, _, ..] => return Ok(folder),
                _ => return Ok(PathBuf::new()),
            }
        }
    }
}

/// The entries at or below a path, each with the rest of its own.
fn below<'e>(
    entries: &'e [(PathBuf, bool, usize)],
    path: &'e Path,
) -> impl Iterator<Item = (&'e Path, bool, usize)> {
    entries[entries.partition_point(|(other, ..)| other.as_path() < path)..].iter().map_while(
        move |(other, is_folder, index)| Some((other.strip_prefix(path).ok()?, *is_folder, *index)),
    )
}

pub struct Class {
    source: Source,
    pub students: Vec<Student>,
    /// Files that belong to no one, and names that are missing.
    pub warnings: Vec<String>,
}

impl Class {
    /// `outputs` are this run's, and so no one's work, even if they lie in the class's folder.
    pub fn open(path: &Path, outputs: &[&Path]) -> Result<Self> {
        let source = Source::open(path)?;
        let is_ours = |entry: &Path| {
            outputs.iter().any(|output| same_file::is_same_file(path.join(entry), output).unwrap_or(false))
        };
        let top = source.top(is_ours)?;
        // The download itself must not pass for one student's work.
        if let (Source::Folder(_), [(only, false)]) = (
            &source,
            &source.list(&top)?.into_iter().filter(|(name, _)| !is_ours(name)).collect::<Vec<_>>()[..],
        ) && let Ok(inner) = Source::open(&path.join(only))
        {
            let inner_top = inner.top(|_| false)?;
            let count = inner
                .list(&inner_top)?
                .iter()
                .filter_map(|(name, is_folder)| student_of(name, *is_folder))
                .count();
            ensure!(
                count < 2,
                "it holds only `{0}`, which looks like a whole class; name that file",
                only.display()
            );
        }
        let mut class = Self { source, students: Vec::new(), warnings: Vec::new() };
        let mut submitters = BTreeMap::new();
        let mut students: BTreeMap<(String, Layout), Student> = BTreeMap::new();
        for folder in top.ancestors() {
            for (name, is_folder) in class.source.list(folder)? {
                let entry = folder.join(&name);
                if top.starts_with(&entry) || is_ours(&entry) {
                    continue;
                } else if name == Path::new(METADATA) && folder == top {
                    let metadata = class.source.read(&entry).map_err(anyhow::Error::from);
                    submitters = metadata.and_then(|text| gradescope::submitters(&text)).context(METADATA)?;
                } else if let Some(found) = student_of(&entry, is_folder).filter(|_| folder == top) {
                    let key = (found.submission.clone(), found.layout);
                    match students.get_mut(&key) {
                        Some(student) => {
                            student.is_late |= found.is_late;
                            student.parts.extend(found.parts);
                        }
                        None => drop(students.insert(key, found)),
                    }
                } else {
                    class
                        .warnings
                        .push(format!("`{}` belongs to no student, and is not graded", entry.display()));
                }
            }
        }
        for (submission, people) in submitters.into_iter().filter(|(_, people)| !people.is_empty()) {
            let layout = Layout::Gradescope;
            let absent = || Student { submission: submission.clone(), layout, ..Student::default() };
            students.entry((submission.clone(), layout)).or_insert_with(absent).people = people;
        }
        for mut student in students.into_values() {
            if student.people.is_empty() {
                class.warnings.push(format!("no {METADATA} says whose `{}` is", student.submission));
                student.people.push(Person::default());
            }
            student.parts.sort();
            class.students.push(student);
        }
        ensure!(!class.students.is_empty(), "it has no folder, archive or exported file of a student");
        Ok(class)
    }

    /// Such as `submissions found: 30 in the Canvas layout`.
    pub fn layout(&self) -> String {
        let names = [
            (Layout::Canvas, "Canvas"),
            (Layout::Gradescope, "Gradescope"),
            (Layout::Moodle, "Moodle"),
            (Layout::Plain, "plain"),
        ];
        let counted = names.into_iter().filter_map(|(layout, name)| {
            let count = self.students.iter().filter(|student| student.layout == layout).count();
            (count > 0).then(|| format!("{count} in the {name} layout"))
        });
        format!("submissions found: {}", counted.collect::<Vec<_>>().join(", "))
    }

    /// Puts a student's files into a copy, under the names that the student gave them.
    pub fn fetch(&self, student: &Student, copy: &mut WorkingCopy) -> io::Result<()> {
        for (_, part, place) in &student.parts {
            match &self.source {
                Source::Folder(root) => copy.add_from_disk(place, &root.join(part))?,
                Source::Zip(zip, entries) => {
                    let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
                    for (rest, _, index) in below(entries, part) {
                        archive::add_from_zip(copy, &mut zip, index, &place.join(rest))?;
                    }
                }
            }
        }
        if student.layout == Layout::Canvas {
            site::restore_canvas_names(
                copy,
                &student.parts.iter().map(|(.., place)| place).collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }
}

/// The student whom a name at the top of the class stands for, with that one part.
fn student_of(entry: &Path, is_folder: bool) -> Option<Student> {
    let text = entry.file_name()?.to_string_lossy();
    let student = |layout, submission: String, person: Option<(&str, &str)>, rank, place: &str| Student {
        submission,
        people: Vec::from_iter(person.map(|(name, id)| Person { name: name.into(), id: id.into() })),
        is_late: false,
        layout,
        parts: vec![(rank, entry.into(), if is_folder { PathBuf::new() } else { place.into() })],
    };
    Some(match site::read(&text, is_folder) {
        Some(SiteName::Canvas { name, id, is_late, file_id, original }) => Student {
            is_late,
            ..student(Layout::Canvas, format!("{name}_{id}"), Some((name, id)), file_id, original)
        },
        Some(SiteName::Gradescope) => student(Layout::Gradescope, text.to_string(), None, 0, ""),
        Some(SiteName::Moodle { name, id, original }) => {
            student(Layout::Moodle, format!("{name}_{id}"), Some((name, id)), 0, original)
        }
        None => {
            let name = if is_folder { text.to_string() } else { archive::stem(entry)? };
            // Names that are not Unicode may look alike once they are made so, and must still not be merged.
            let submission =
                entry.file_name()?.to_str().map_or(format!("{:?}", entry.file_name()?), String::from);
            student(Layout::Plain, submission, Some((&name, "")), 0, &text)
        }
    })
}
