//! Copies of a plan in the workspace. They are written only on a user's command, and never over a
//! file that is not this plan.

use std::path::{Path, PathBuf};

use workspace::{Kind, View};

use crate::context::Context;
use crate::pages::Pages;
use crate::refusal::{Result, require};
use crate::store::{PlanFile, disk};
use crate::{Code, Level, PLAN_SUFFIX};

pub(crate) fn export(context: &Context, plan: &Pages, name: Option<String>) -> Result {
    let empty = "The plan is empty, so there is nothing to export.";
    require(!plan.plan.text().trim().is_empty(), Code::EmptyPlan, empty)?;
    let view = context.view()?;
    let path = match name {
        Some(name) => match view.resolve_for_change(&name)? {
            folder if name.ends_with('/') || view.kind(&folder) == Some(Kind::Folder) => {
                free_name(&view, plan, &folder)?
            }
            file => file,
        },
        None => match configured_path(context, &view, plan)? {
            Some(path) => path,
            None => free_name(&view, plan, view.root())?,
        },
    };
    write(&view, plan, &path)?;
    context.editor.notify(Level::Info, &format!("Exported the plan to {}.", view.name(&path)));
    Ok(())
}

/// On leaving plan mode: writes the plan where `directory` or `output_file` says, if anywhere.
pub(crate) fn keep_beside_code(context: &Context, plan: &Pages) {
    write_or_warn(context, plan, |view| configured_path(context, view, plan));
}

/// After progress or results were recorded in a plan: brings its copy up to date.
pub(crate) fn update_copy(context: &Context, plan: &Pages) {
    let copy = plan.about.lock().file.clone();
    write_or_warn(context, plan, |view| {
        Ok(copy.and_then(|copy| view.resolve_for_change(&copy.path.to_string_lossy()).ok()))
    });
}

fn write_or_warn(
    context: &Context,
    plan: &Pages,
    path: impl FnOnce(&View) -> Result<Option<PathBuf>>,
) {
    let Some(view) = context.view().ok().filter(|_| !plan.plan.text().trim().is_empty()) else {
        return;
    };
    if let Err(refusal) =
        path(&view).and_then(|path| path.map_or(Ok(()), |path| write(&view, plan, &path)))
    {
        context.editor.notify(
            Level::Warning,
            &format!("The plan was not written beside the code. {refusal}"),
        );
    }
}

fn configured_path(context: &Context, view: &View, plan: &Pages) -> Result<Option<PathBuf>> {
    let Ok(config) = context.config() else { return Ok(None) };
    let resolve = |path: &Path| view.resolve_for_change(&path.to_string_lossy());
    Ok(match (&config.plan.directory, &config.plan.output_file) {
        (Some(folder), Some(file)) if file.components().count() == 1 => {
            Some(resolve(&folder.join(file))?)
        }
        (_, Some(file)) => Some(resolve(file)?),
        (Some(folder), None) => Some(free_name(view, plan, &resolve(folder)?)?),
        (None, None) => None,
    })
}

/// The plan's own name in a folder, numbered if some other file has it.
fn free_name(view: &View, plan: &Pages, folder: &Path) -> Result<PathBuf> {
    let stem = plan.about.lock().name.clone();
    for number in 1.. {
        let name = if number == 1 {
            format!("{stem}{PLAN_SUFFIX}")
        } else {
            format!("{stem}-{number}{PLAN_SUFFIX}")
        };
        let path = view.resolve_for_change(&folder.join(name).to_string_lossy())?;
        if view.kind(&path).is_none() || is_ours(view, plan, &path) {
            return Ok(path);
        }
    }
    unreachable!("a folder has fewer files than there are numbers")
}

fn is_ours(view: &View, plan: &Pages, path: &Path) -> bool {
    view.text(path).is_ok_and(|text| {
        let found = PlanFile { path: path.to_owned(), fingerprint: text::fingerprint(&text) };
        text == plan.plan.text() || plan.about.lock().file == Some(found)
    })
}

fn write(view: &View, plan: &Pages, path: &Path) -> Result {
    let name = view.name(path);
    // The name may come from the repository's config, which must not be able to plant a script.
    let wrong = format!("{name} is not a Markdown file's name. Use one that ends in .md.");
    require(is_markdown(path), Code::BadPath, &wrong)?;
    let exists = view.kind(path).is_some();
    let taken = format!(
        "{name} exists and is not this plan as it was written there. Export under another name."
    );
    require(!exists || is_ours(view, plan, path), Code::BadPath, &taken)?;
    view.folder_of(path)?;
    let text = plan.plan.text();
    disk::export(path, &text, exists)
        .map_err(|error| Code::BadPath.because(format!("Cannot write {name}: {error}.")))?;
    plan.about.lock().file =
        Some(PlanFile { path: path.to_owned(), fingerprint: text::fingerprint(&text) });
    Ok(())
}

pub(crate) fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdown", "mdx", "txt"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
