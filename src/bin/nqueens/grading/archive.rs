//! Unpacks zip, tar and tar.gz files into a working copy.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use tar::EntryType;
use zip::ZipArchive;

use super::copy::{WorkingCopy, confined, folder_of};
use super::work::is_makefile;

const ENDINGS: [&str; 5] = [".tar.gz", ".tgz", ".tar", ".zip", ".gz"];
/// These make a student at the top of a class, whose diagnosis then asks for another kind.
const OTHER_ENDINGS: [&str; 6] = [".rar", ".7z", ".tar.xz", ".tar.bz2", ".tar.zst", ".zipx"];
const DEEPEST: usize = 3;
/// A tar file has a header and padding of 1 KiB for each file, which the limit on bytes does not count.
const TAR_HEADERS: u64 = 64 << 20;

/// The name of an archive without its ending. `None` if it is no archive.
pub fn stem(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy();
    let ending =
        ENDINGS.iter().chain(&OTHER_ENDINGS).find(|ending| name.to_ascii_lowercase().ends_with(**ending))?;
    Some(name[..name.len() - ending.len()].to_owned())
}

/// Unpacks each archive into a new folder beside it, and returns what is wrong with those that cannot be. An archive in
/// the folder of a makefile, or below one, is data and stays as it is. It fails only if the grader's disk is full.
pub fn unpack_all(copy: &mut WorkingCopy) -> io::Result<Vec<String>> {
    let (mut seen, mut problems) = (HashSet::new(), Vec::new());
    for depth in 1.. {
        let files = copy.files();
        let built: HashSet<&Path> =
            files.iter().filter(|file| is_makefile(file)).map(|file| folder_of(file)).collect();
        let is_data = |file: &Path| file.ancestors().any(|folder| built.contains(folder));
        let archives: Vec<(&PathBuf, String)> = files
            .iter()
            .filter_map(|file| Some((file, stem(file)?)))
            .filter(|(file, _)| !is_data(file) && seen.insert((*file).clone()))
            .collect();
        let Some((first, _)) = archives.first() else {
            copy.still_packed =
                files.iter().filter(|file| stem(file).is_some() && !seen.contains(*file)).cloned().collect();
            break;
        };
        if depth > DEEPEST {
            problems.push(format!(
                "`{}` is not unpacked: archives may be nested {DEEPEST} deep",
                first.display()
            ));
            break;
        }
        for (file, stem) in archives {
            let folder = new_folder(&copy.root, file, stem);
            let Err(error) = unpack(copy, file, &folder) else {
                continue;
            };
            if error.kind() == io::ErrorKind::StorageFull {
                return Err(error);
            }
            copy.remove_folder(&folder);
            problems.push(format!("`{}` cannot be unpacked: {error}", file.display()));
            if error.kind() == io::ErrorKind::FileTooLarge {
                return Ok(problems);
            }
        }
    }
    Ok(problems)
}

fn new_folder(root: &Path, archive: &Path, stem: String) -> PathBuf {
    let mut folder = archive.with_file_name(stem);
    while root.join(&folder).exists() {
        folder.as_mut_os_string().push("+");
    }
    folder
}

/// The first bytes decide the kind, since a plain tar file is often named `.tar.gz`.
fn unpack(copy: &mut WorkingCopy, archive: &Path, folder: &Path) -> io::Result<()> {
    let mut file = BufReader::new(File::open(copy.root.join(archive))?);
    match file.fill_buf()? {
        [] => Err(io::Error::other("it is empty")),
        [b'P', b'K', ..=7, ..] => {
            let mut zip =
                ZipArchive::new(file).map_err(|_| io::Error::other("it is cut short or damaged"))?;
            (0..zip.len()).try_for_each(|index| {
                let path = folder.join(name_in_zip(&zip, index)?.0);
                add_from_zip(copy, &mut zip, index, &path)
            })
        }
        [0x1f, 0x8b, ..] => untar(copy, MultiGzDecoder::new(file), folder),
        start if start.get(257..262) == Some(b"ustar") => untar(copy, file, folder),
        _ => Err(io::Error::other("it is no zip, tar or tar.gz file")),
    }
}

/// An entry's path, and whether it is a folder. macOS does not mark its names as UTF-8, and PowerShell writes `\`.
pub fn name_in_zip(zip: &ZipArchive<impl Read + Seek>, index: usize) -> io::Result<(PathBuf, bool)> {
    let entry = zip.by_index_data(index)?;
    let name = str::from_utf8(entry.name_raw()).map_or_else(|_| entry.name(), |name| Ok(name.into()))?;
    let name = name.replace('\\', "/");
    Ok((confined(Path::new(&name)), name.ends_with('/')))
}

pub fn add_from_zip(
    copy: &mut WorkingCopy,
    zip: &mut ZipArchive<impl Read + Seek>,
    index: usize,
    path: &Path,
) -> io::Result<()> {
    if name_in_zip(zip, index)?.1 {
        return copy.add_folder(path);
    }
    let entry = zip.by_index(index)?;
    if entry.is_symlink() {
        return copy.add_link(path, io::read_to_string(entry.take(4096))?.into());
    }
    let is_executable = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
    copy.add_file(path, entry, is_executable).map(drop)
}

fn untar(copy: &mut WorkingCopy, stream: impl Read, folder: &Path) -> io::Result<()> {
    let mut tar = tar::Archive::new(stream.take(copy.bytes_left() + TAR_HEADERS));
    let unpacked = tar.entries()?.try_for_each(|entry| {
        let entry = entry?;
        let (path, target) =
            (folder.join(confined(&entry.path()?)), entry.link_name()?.unwrap_or_default().into_owned());
        let (is_executable, len) = (entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0), entry.size());
        match entry.header().entry_type() {
            EntryType::Directory => copy.add_folder(&path),
            EntryType::Symlink => copy.add_link(&path, target),
            EntryType::Link if folder.join(confined(&target)) != path => {
                match File::open(copy.root.join(folder).join(confined(&target))) {
                    Ok(original) => copy.add_file(&path, original, is_executable).map(drop),
                    // Its original was left out.
                    Err(_) => Ok(()),
                }
            }
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                let file = copy.add_file(&path, entry, is_executable)?;
                let is_cut = file.is_some_and(|file| file.metadata().is_ok_and(|file| file.len() < len));
                if is_cut { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    });
    // The checksum of gzip comes after the last entry.
    let mut rest = tar.into_inner();
    let read = unpacked.and_then(|()| io::copy(&mut rest, &mut io::sink()));
    match read.map_err(|error| (error.kind(), error)) {
        _ if rest.limit() == 0 => {
            Err(io::Error::new(io::ErrorKind::FileTooLarge, "it holds more than 256 MiB"))
        }
        Ok(_) => Ok(()),
        Err((io::ErrorKind::FileTooLarge | io::ErrorKind::StorageFull, error)) => Err(error),
        Err(_) => Err(io::Error::other("it is cut short or damaged, or holds no tar file")),
    }
}
