//! Lays the sources over one another: the user's file, the project's, the editor's, the profile.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::error::excerpt;
use crate::locations::expand;
use crate::untrusted::{self, HarmlessBuild, HarmlessPlan};
use crate::user::{Profile, UserFile};
use crate::{Config, Error, Sources};

pub(crate) fn resolve(user: UserFile, file: &Path, sources: &Sources) -> Result<Config, Error> {
    let UserFile { default_mode, plan, build, budget, mut profiles, .. } = user;
    let mut config = Config { file: file.into(), providers: user.providers, ..Config::default() };
    config.folders.clone_from(&sources.folders);
    for provider in config.providers.values_mut() {
        provider.ca_file = provider.ca_file.take().map(|path| expand(&path, file));
    }
    (config.mcp, config.hooks, config.web_domains) = (user.mcp, user.hooks, user.web.allow_domains);
    set(&mut config.explorer.model, user.explore.model);
    set(&mut config.explorer.effort, user.explore.effort);
    config.limits = user.commands.into();
    config.add_read_roots(&user.read_roots);
    config.secret_patterns.extend(user.secret_patterns.into_iter().map(|pattern| pattern.0));
    config.apply(Profile { default_mode, plan, build, budget });

    let mut names: BTreeSet<String> = profiles.keys().cloned().collect();
    let mut chosen = Vec::new();
    for mut setting in untrusted::read(sources, &mut config.warnings)? {
        config.secret_patterns.extend(setting.secret_patterns.into_iter().map(|pattern| pattern.0));
        config.apply_harmless(setting.plan, setting.build);
        // Names are shown in menus and terminals.
        setting.profiles.retain(|name, _| excerpt(name, 80) == *name);
        names.extend(setting.profiles.keys().cloned());
        chosen.extend(sources.profile.as_ref().and_then(|name| setting.profiles.remove(name)));
    }
    config.profiles = names.into_iter().collect();

    if let Some(name) = &sources.profile {
        if !config.profiles.contains(name) {
            return Err(config.no_such_profile(name));
        }
        config.apply(profiles.remove(name).unwrap_or_default());
        chosen.into_iter().for_each(|profile| config.apply_harmless(profile.plan, profile.build));
    }

    let (planner, builder) = (&config.planner, &mut config.builder);
    builder.model = builder.model.take().or_else(|| planner.model.clone());
    if builder.model == planner.model {
        builder.strategy = builder.strategy.or(planner.strategy);
    }
    Ok(config)
}

fn set<T>(setting: &mut T, value: Option<impl Into<T>>) {
    if let Some(value) = value {
        *setting = value.into();
    }
}

impl Config {
    fn apply(&mut self, Profile { default_mode, plan, build, budget }: Profile) {
        set(&mut self.default_mode, default_mode);
        set(&mut self.planner.model, plan.model);
        set(&mut self.planner.strategy, plan.strategy);
        set(&mut self.planner.allow_commands, plan.allow_commands);
        set(&mut self.plan.output_file, plan.output_file.map(|path| path.0));
        set(&mut self.builder.model, build.model);
        set(&mut self.builder.strategy, build.strategy);
        set(&mut self.builder.allow_commands, build.allow_commands);
        set(&mut self.ahead, build.ahead);
        set(&mut self.budget.turns, budget.turns);
        set(&mut self.budget.tokens, budget.tokens);
        self.apply_harmless(
            HarmlessPlan { effort: plan.effort, directory: plan.directory },
            HarmlessBuild { effort: build.effort },
        );
    }

    fn apply_harmless(&mut self, plan: HarmlessPlan, build: HarmlessBuild) {
        set(&mut self.planner.effort, plan.effort);
        set(&mut self.plan.directory, plan.directory.map(|path| path.0));
        set(&mut self.builder.effort, build.effort);
    }

    fn add_read_roots(&mut self, roots: &[PathBuf]) {
        for root in roots {
            match dunce::canonicalize(expand(root, &self.file)) {
                Ok(root) => self.read_roots.push(root),
                Err(error) => self.warnings.push(format!(
                    "{}: {} in `read_roots` is ignored: {error}.",
                    self.file.display(),
                    root.display()
                )),
            }
        }
    }

    fn no_such_profile(&self, name: &str) -> Error {
        let name = excerpt(name, 80);
        let mut what = format!("there is no profile `{name}`. Add a [profiles.{name}.plan] table");
        if !self.profiles.is_empty() {
            what += &format!(", or use one of: {}", self.profiles.join(", "));
        }
        Error::new(&self.file, None, what)
    }
}
