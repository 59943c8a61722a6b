//! The migrations, compiled into the binary. A database keeps the checksum of each one that it has
//! run, so a released migration is never edited.

use anyhow::anyhow;
use sqlx::{
    SqlStr,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
};

/// One migration, as written for each database in the file `<version>_<description>.sql`.
struct Step {
    version: i64,
    description: &'static str,
    sqlite: &'static str,
    postgres: &'static str,
}

const STEPS: &[Step] = &[
    Step {
        version: 1,
        description: "schema",
        sqlite: include_str!("../../../migrations/sqlite/0001_schema.sql"),
        postgres: include_str!("../../../migrations/postgres/0001_schema.sql"),
    },
    Step {
        version: 2,
        description: "agents",
        sqlite: include_str!("../../../migrations/sqlite/0002_agents.sql"),
        postgres: include_str!("../../../migrations/postgres/0002_agents.sql"),
    },
    Step {
        version: 3,
        description: "precedents",
        sqlite: include_str!("../../../migrations/sqlite/0003_precedents.sql"),
        postgres: include_str!("../../../migrations/postgres/0003_precedents.sql"),
    },
    Step {
        version: 4,
        description: "chat",
        sqlite: include_str!("../../../migrations/sqlite/0004_chat.sql"),
        postgres: include_str!("../../../migrations/postgres/0004_chat.sql"),
    },
    Step {
        version: 5,
        description: "gates",
        sqlite: include_str!("../../../migrations/sqlite/0005_gates.sql"),
        postgres: include_str!("../../../migrations/postgres/0005_gates.sql"),
    },
    Step {
        version: 6,
        description: "load",
        sqlite: include_str!("../../../migrations/sqlite/0006_load.sql"),
        postgres: include_str!("../../../migrations/postgres/0006_load.sql"),
    },
    Step {
        version: 7,
        description: "workers",
        sqlite: include_str!("../../../migrations/sqlite/0007_workers.sql"),
        postgres: include_str!("../../../migrations/postgres/0007_workers.sql"),
    },
    Step {
        version: 8,
        description: "adoption",
        sqlite: include_str!("../../../migrations/sqlite/0008_adoption.sql"),
        postgres: include_str!("../../../migrations/postgres/0008_adoption.sql"),
    },
];

pub fn for_sqlite() -> Migrator {
    migrator(|step| step.sqlite)
}

pub fn for_postgres() -> Migrator {
    migrator(|step| step.postgres)
}

fn migrator(text_of: fn(&Step) -> &'static str) -> Migrator {
    let outside_transaction = false;
    let migrations = STEPS.iter().map(|step| {
        Migration::new(
            step.version,
            step.description.into(),
            MigrationType::Simple,
            SqlStr::from_static(text_of(step)),
            outside_transaction,
        )
    });
    Migrator::with_migrations(migrations.collect())
}

/// Words a failure for the operator. `database` names the database.
pub fn explain(error: MigrateError, database: &str) -> anyhow::Error {
    match error {
        MigrateError::VersionMissing(_) => anyhow!(
            "{database} is from a newer yourcall, and was left as it is; \
             upgrade, or restore a backup"
        ),
        other => anyhow!("cannot open {database}: {other}"),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn summary(migrator: &Migrator) -> Vec<String> {
        let line = |migration: &Migration| {
            let checksum = hex::encode(&migration.checksum);
            format!("{} {} {checksum}", migration.version, migration.description)
        };
        migrator.iter().map(line).collect()
    }

    #[tokio::test]
    async fn every_file_is_listed() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("migrations");
        for (folder, listed) in [("sqlite", for_sqlite()), ("postgres", for_postgres())] {
            let files = Migrator::new(root.join(folder)).await.unwrap();
            assert_eq!(summary(&listed), summary(&files), "{folder}");
        }
    }
}
