//! Copies of a plan in the workspace. They are written only on a user's command, and never over a
//! file that is not this plan.

use std::path::{Path, PathBuf};

use workspace::{Kind, View};

use super::library::is_markdown;
use super::{Done, Refusal};
use crate::open_plan::OpenPlan;
use crate::pages::PLAN_SUFFIX;
use crate::store::{PlanFile, disk};
use crate::{Level, Session};

impl Session {
    pub(super) fn export(&self, name: Option<String>) -> Done {
        let plan = self.plan()?;
        if plan.text().trim().is_empty() {
            return Err("The plan is empty, so there is nothing to export.".into());
        }
        let view = self.view()?;
        let path = match name {
            Some(name) => match view.resolve_for_change(&name)? {
                folder if name.ends_with('/') || view.kind(&folder) == Some(Kind::Folder) => {
                    free_name(&view, &plan, &folder)?
                }
                file => file,
            },
            None => match self.configured_path(&view, &plan)? {
                Some(path) => path,
                None => free_name(&view, &plan, view.root())?,
            },
        };
        write(&view, &plan, &path)?;
        self.editor.notify(Level::Info, &format!("Exported the plan to {}.", view.name(&path)));
        Ok(())
    }

    /// On leaving plan mode: writes the plan where `directory` or `output_file` says, if anywhere.
    pub(super) fn keep_beside_code(&self, plan: &OpenPlan) {
        self.write_or_warn(plan, |view| self.configured_path(view, plan));
    }

    /// After a build has recorded its progress in an ExecPlan: brings its copy up to date.
    pub(crate) fn update_copy(&self, plan: &OpenPlan) {
        let copy = plan.about.lock().file.clone();
        self.write_or_warn(plan, |view| {
            Ok(copy.and_then(|copy| view.resolve_for_change(&copy.path.to_string_lossy()).ok()))
        });
    }

    fn write_or_warn(
        &self,
        plan: &OpenPlan,
        path: impl FnOnce(&View) -> Result<Option<PathBuf>, Refusal>,
    ) {
        let Some(view) = self.view().ok().filter(|_| !plan.text().trim().is_empty()) else {
            return;
        };
        if let Err(refusal) =
            path(&view).and_then(|path| path.map_or(Ok(()), |path| write(&view, plan, &path)))
        {
            self.editor.notify(
                Level::Warning,
                &format!("The plan was not written beside the code. {refusal}"),
            );
        }
    }

    fn configured_path(&self, view: &View, plan: &OpenPlan) -> Result<Option<PathBuf>, Refusal> {
        let Ok(config) = self.config() else { return Ok(None) };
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
}

/// The plan's own name in a folder, numbered if some other file has it.
fn free_name(view: &View, plan: &OpenPlan, folder: &Path) -> Result<PathBuf, Refusal> {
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

fn is_ours(view: &View, plan: &OpenPlan, path: &Path) -> bool {
    view.text(path).is_ok_and(|text| {
        let found = PlanFile { path: path.to_owned(), fingerprint: text::fingerprint(&text) };
        text == plan.text() || plan.about.lock().file == Some(found)
    })
}

fn write(view: &View, plan: &OpenPlan, path: &Path) -> Done {
    let name = view.name(path);
    // The name may come from the repository's config, which must not be able to plant a script.
    if !is_markdown(path) {
        return Err(
            format!("{name} is not a Markdown file's name. Use one that ends in .md.").into()
        );
    }
    view.folder_of(path)?;
    let exists = view.kind(path).is_some();
    if exists && !is_ours(view, plan, path) {
        return Err(format!(
            "{name} exists and is not this plan as it was written there. Export under another name."
        )
        .into());
    }
    let text = plan.text();
    disk::export(path, &text, exists).map_err(|error| format!("Cannot write {name}: {error}."))?;
    plan.about.lock().file =
        Some(PlanFile { path: path.to_owned(), fingerprint: text::fingerprint(&text) });
    plan.touch();
    Ok(())
}
