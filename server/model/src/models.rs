//! Opens the model that the settings ask for, and keeps what is slow to get.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use config::{Api, Config, Role, Secret, Strategy};
use parking_lot::Mutex;

use crate::abilities::Abilities;
use crate::catalog::Server;
use crate::endpoint::Endpoint;
use crate::environment::Environment;
use crate::{Error, Model, discovery, probe};

/// A local server may be restarted with another model behind the same name.
const LOCAL_MEMORY: Duration = Duration::from_secs(300);

/// Keeps HTTP clients, keys and what was learned of each model.
#[derive(Default)]
pub struct Models {
    pub(crate) environment: Environment,
    /// Locked while connecting, so that a key command asks for a password once.
    endpoints: tokio::sync::Mutex<HashMap<Server, Arc<Endpoint>>>,
    learned: Mutex<HashMap<(Server, String), Learned>>,
}

struct Learned {
    at: Instant,
    abilities: Arc<Mutex<Abilities>>,
}

impl Models {
    /// Takes keys and addresses from `variables` instead of the process's environment.
    pub fn with_environment<'a>(variables: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let variables =
            variables.into_iter().map(|(name, value)| (name.into(), Secret::new(value)));
        Self { environment: Environment::Given(variables.collect()), ..Self::default() }
    }

    /// A server that is down is no error here; [`Model::reply`] reports it.
    pub async fn open(&self, config: &Config, role: Role) -> Result<Model, Error> {
        let settings = config.role(role);
        let (mut endpoint, id) = match &settings.model {
            Some(name) => {
                let server = Server::resolve(&name.provider, config, &self.environment)?;
                (self.endpoint(server, config).await?, name.model.clone())
            }
            None => discovery::discover(self, config).await?,
        };
        let mut abilities = self.abilities(&endpoint, &id).await;
        let is_guided = abilities.lock().strategy(settings.strategy) == Strategy::Guided;
        if is_guided && abilities.lock().is_llama_cpp {
            let server = Server { api: Api::Chat, ..endpoint.server.clone() };
            endpoint = self.endpoint(server, config).await?;
            abilities = self.abilities(&endpoint, &id).await;
        }
        Ok(Model::new(endpoint, id, abilities, settings))
    }

    pub(crate) async fn endpoint(
        &self,
        server: Server,
        config: &Config,
    ) -> Result<Arc<Endpoint>, Error> {
        let mut endpoints = self.endpoints.lock().await;
        if let Some(endpoint) = endpoints.get(&server).filter(|endpoint| endpoint.has_good_key()) {
            return Ok(endpoint.clone());
        }
        let endpoint =
            Arc::new(Endpoint::connect(server.clone(), config, &self.environment).await?);
        endpoints.insert(server, endpoint.clone());
        Ok(endpoint)
    }

    async fn abilities(&self, endpoint: &Endpoint, id: &str) -> Arc<Mutex<Abilities>> {
        let key = (endpoint.server.clone(), id.to_owned());
        if let Some(learned) = self.learned.lock().get(&key)
            && (!endpoint.server.is_local() || learned.at.elapsed() < LOCAL_MEMORY)
        {
            return learned.abilities.clone();
        }
        match probe::abilities(endpoint, id).await {
            Ok(abilities) => {
                let abilities = Arc::new(Mutex::new(abilities));
                let learned = Learned { at: Instant::now(), abilities: abilities.clone() };
                self.learned.lock().insert(key, learned);
                abilities
            }
            Err(probe::NotReady) => match self.learned.lock().get(&key) {
                Some(earlier) => earlier.abilities.clone(),
                None => Arc::new(Mutex::new(Abilities::assumed(endpoint.server.api))),
            },
        }
    }
}
