BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('v3.2.0.a');
CREATE TABLE studies (
	study_id INTEGER NOT NULL,
	study_name VARCHAR(512) NOT NULL,
	PRIMARY KEY (study_id)
);
INSERT INTO "studies" VALUES(1,'tune');
CREATE TABLE study_directions (
	study_direction_id INTEGER NOT NULL,
	direction VARCHAR(8) NOT NULL,
	study_id INTEGER NOT NULL,
	objective INTEGER NOT NULL,
	PRIMARY KEY (study_direction_id),
	UNIQUE (study_id, objective),
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_directions" VALUES(1,'MINIMIZE',1,0);
CREATE TABLE study_system_attributes (
	study_system_attribute_id INTEGER NOT NULL,
	study_id INTEGER,
	"key" VARCHAR(512),
	value_json TEXT,
	PRIMARY KEY (study_system_attribute_id),
	UNIQUE (study_id, "key"),
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_system_attributes" VALUES(1,1,'dashboard:note_ver','1');
INSERT INTO "study_system_attributes" VALUES(2,1,'dashboard:note_str:0','"### The data and the search\n\n    Data: table.csv\n    Target: yield (regression); the value is the CV RMSE\n    60 rows: 48 to train on, with 3 folds, and 12 locked away to test.\n    Split at random, stratified on the target, with repeated rows on one side.\n    temperature: number, relevance 71.2%\n    minutes: number, relevance 24.0%\n    stirring: number, relevance under 0.1%\n    catalyst: 3 categories, relevance 4.8%\n    room_humidity: left out (too little effect)\n    yield: the target\n    Command: optuna-swarm tune table.csv --target yield --out run --trials 12 --folds 3 --max-vectors 8\n"');
INSERT INTO "study_system_attributes" VALUES(3,1,'study:metric_names','["CV RMSE"]');
CREATE TABLE study_user_attributes (
	study_user_attribute_id INTEGER NOT NULL,
	study_id INTEGER,
	"key" VARCHAR(512),
	value_json TEXT,
	PRIMARY KEY (study_user_attribute_id),
	UNIQUE (study_id, "key"),
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_user_attributes" VALUES(1,1,'optuna_swarm','{"version": 1, "fingerprint": {"the target column": "yield", "the target''s data": "344ba240a4d041fe", "the features'' data": "f1bf6c14feedb8d5", "the test split": "ffb965af1cd063d2", "the seed": 0, "the task": "regression", "the folds": "33de64f2643805cb", "the kernel": ["rbf"], "the gamma": [], "the alpha": [], "the noise": [], "the feature widths": true, "the max features": null, "the max vectors": 8}, "sampler": {"name": "soa", "settings": {"seed": 0, "population_size": null, "variant": "adaptive", "surrogate": true, "n_generations": null, "jitter": 0.7}}, "earlier_samplers": []}');
INSERT INTO "study_user_attributes" VALUES(2,1,'rvm_fingerprint','{"version": 1, "task": "regression", "features": "2042cfa6223baa70", "target": "5d43736eed8f311d", "folds": "33de64f2643805cb", "kernel": ["rbf"], "gamma": [], "alpha": [], "noise": [], "feature_widths": true, "max_features": null, "max_vectors": 8}');
CREATE TABLE trial_heartbeats (
	trial_heartbeat_id INTEGER NOT NULL,
	trial_id INTEGER NOT NULL,
	heartbeat DATETIME NOT NULL,
	PRIMARY KEY (trial_heartbeat_id),
	UNIQUE (trial_id),
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_heartbeats" VALUES(1,1,'2027-01-04 11:37:27');
INSERT INTO "trial_heartbeats" VALUES(2,2,'2027-01-04 11:37:27');
INSERT INTO "trial_heartbeats" VALUES(3,3,'2027-01-04 11:37:27');
INSERT INTO "trial_heartbeats" VALUES(4,4,'2027-01-04 11:37:27');
INSERT INTO "trial_heartbeats" VALUES(5,5,'2027-01-04 11:37:27');
INSERT INTO "trial_heartbeats" VALUES(6,6,'2027-01-04 11:37:27');
INSERT INTO "trial_heartbeats" VALUES(7,7,'2027-01-04 11:37:27');
INSERT INTO "trial_heartbeats" VALUES(8,8,'2027-01-04 11:37:27');
INSERT INTO "trial_heartbeats" VALUES(9,9,'2027-01-04 11:37:27');
INSERT INTO "trial_heartbeats" VALUES(10,10,'2027-01-04 11:37:27');
INSERT INTO "trial_heartbeats" VALUES(11,11,'2027-01-04 11:37:27');
INSERT INTO "trial_heartbeats" VALUES(12,12,'2027-01-04 11:37:27');
CREATE TABLE trial_intermediate_values (
	trial_intermediate_value_id INTEGER NOT NULL,
	trial_id INTEGER NOT NULL,
	step INTEGER NOT NULL,
	intermediate_value FLOAT,
	intermediate_value_type VARCHAR(7) NOT NULL,
	PRIMARY KEY (trial_intermediate_value_id),
	UNIQUE (trial_id, step),
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_intermediate_values" VALUES(1,1,0,8.93762347195286,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(2,1,1,1.18677257648623566408e+01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(3,1,2,1.02368271801019812268e+01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(4,2,0,1.10390166736348938059e+01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(5,2,1,1.33510649262601592828e+01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(6,2,2,1.20339933711846231996e+01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(7,3,0,6.78477204765679786646e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(8,3,1,7.72837353109857350119e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(9,3,2,7.342375005968114543e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(10,4,0,1.12674945053424782062e+01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(11,5,0,9.81252545444063350998e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(12,5,1,1.21237011576252768914e+01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(13,5,2,1.07942221167847947067e+01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(14,6,0,7.95071070187887229963e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(15,6,1,7.08065812162265739715e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(16,6,2,7.18556592840507502017e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(17,7,0,7.57545916273082386993e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(18,7,1,9.49341123322130897577e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(19,7,2,8.8889655884520450968e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(20,8,0,6.78254645094189090315e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(21,8,1,6.69225305281161730874e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(22,8,2,6.8878030030340413603e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(23,9,0,9.71317840058162218497e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(24,10,0,1.15148134881907253661e+01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(25,11,0,6.79117651832452651206e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(26,11,1,6.95470426028491317538e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(27,11,2,6.60037732753877914859e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(28,12,0,5.90129909194250679149e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(29,12,1,5.83185444908613348502e+00,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(30,12,2,5.81122006161653814615e+00,'FINITE');
CREATE TABLE trial_params (
	param_id INTEGER NOT NULL,
	trial_id INTEGER,
	param_name VARCHAR(512),
	param_value FLOAT,
	distribution_json TEXT,
	PRIMARY KEY (param_id),
	UNIQUE (trial_id, param_name),
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_params" VALUES(1,1,'gamma',5.56537690758688446956e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(2,1,'alpha',1.37583228444292732445e-05,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(3,1,'noise',2.70932508686607287362e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
INSERT INTO "trial_params" VALUES(4,2,'gamma',1.20076949796604548481e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(5,2,'alpha',1.31192899407314804709e+01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(6,2,'noise',3.48243914580374847034e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
INSERT INTO "trial_params" VALUES(7,3,'gamma',5.98811796883665231616e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(8,3,'alpha',4.43192409201770258237e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(9,3,'noise',1.20935694771844876038e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
INSERT INTO "trial_params" VALUES(10,4,'gamma',4.69716969234734882387e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(11,4,'alpha',1.44471414963176076891e+01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(12,4,'noise',2.74449921176430217117e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
INSERT INTO "trial_params" VALUES(13,5,'gamma',2.73984642202015175882e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(14,5,'alpha',1.16031387314532583585e+01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(15,5,'noise',4.40433291165690313229e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
INSERT INTO "trial_params" VALUES(16,6,'gamma',1.15111984384204307785e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(17,6,'alpha',1.14048298503823582888e-03,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(18,6,'noise',4.42284277214141652301e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
INSERT INTO "trial_params" VALUES(19,7,'gamma',2.55768004578555904759e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(20,7,'alpha',1.98033553282029456399e-03,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(21,7,'noise',2.37610807802215578954e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
INSERT INTO "trial_params" VALUES(22,8,'gamma',6.24696275714034729431e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(23,8,'alpha',1.49243740369360027887e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(24,8,'noise',9.75321969600901131358e-03,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
INSERT INTO "trial_params" VALUES(25,9,'gamma',1.8362269779120456159e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(26,9,'alpha',1.49243740369360027887e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(27,9,'noise',9.75321969600901131358e-03,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
INSERT INTO "trial_params" VALUES(28,10,'gamma',4.34282450706378941873e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(29,10,'alpha',1.05571261252214511621e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(30,10,'noise',1.54306526511595858836e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
INSERT INTO "trial_params" VALUES(31,11,'gamma',3.60827232278684156829e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(32,11,'alpha',2.87698667877510534662e-05,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(33,11,'noise',5.62667383451944669303e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
INSERT INTO "trial_params" VALUES(34,12,'gamma',4.74440056979354776722e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0098, "high": 0.88, "log": true}}');
INSERT INTO "trial_params" VALUES(35,12,'alpha',1.74716582306831043703e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(36,12,'noise',1.98818534171458644044e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.005, "high": 1.0, "log": true}}');
CREATE TABLE trial_system_attributes (
	trial_system_attribute_id INTEGER NOT NULL,
	trial_id INTEGER,
	"key" VARCHAR(512),
	value_json TEXT,
	PRIMARY KEY (trial_system_attribute_id),
	UNIQUE (trial_id, "key"),
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_system_attributes" VALUES(1,1,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(2,1,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 0}');
INSERT INTO "trial_system_attributes" VALUES(3,2,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(4,2,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 1, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(5,3,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(6,3,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 2, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(7,4,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(8,4,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 3, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(9,5,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(10,5,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 4, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(11,6,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(12,6,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 5, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(13,7,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(14,7,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 6, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(15,8,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(16,8,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 7, "start": 0, "leader": 5, "shape": {"sensitivity": {"alpha": -0.39, "gamma": -0.61, "noise": -0.31}, "trend": -0.13, "noise": -9.0}}');
INSERT INTO "trial_system_attributes" VALUES(17,9,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(18,9,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 8, "start": 0, "leader": 7, "shape": {"sensitivity": {"alpha": -0.32, "gamma": -0.74, "noise": -0.09}, "trend": -0.36, "noise": -9.0}}');
INSERT INTO "trial_system_attributes" VALUES(19,10,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(20,10,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 9, "start": 0, "leader": 7, "shape": {"sensitivity": {"alpha": -0.36, "gamma": -0.67, "noise": 0.11}, "trend": -0.54, "noise": -9.0}}');
INSERT INTO "trial_system_attributes" VALUES(21,11,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(22,11,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 10, "start": 0, "leader": 7, "shape": {"sensitivity": {"alpha": -0.5, "gamma": -0.42, "noise": -0.06}, "trend": -0.94, "noise": -8.99}}');
INSERT INTO "trial_system_attributes" VALUES(23,12,'optuna_swarm:lease','{"version": 1, "token": "18c526c6971a116c", "machine": "sample:0", "pid": 26697, "started": 1799062643.8, "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(24,12,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 11, "start": 0, "leader": 10, "shape": {"sensitivity": {"alpha": -0.61, "gamma": -0.18, "noise": -0.15}, "trend": -1.23, "noise": -8.99}}');
CREATE TABLE trial_user_attributes (
	trial_user_attribute_id INTEGER NOT NULL,
	trial_id INTEGER,
	"key" VARCHAR(512),
	value_json TEXT,
	PRIMARY KEY (trial_user_attribute_id),
	UNIQUE (trial_id, "key"),
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_user_attributes" VALUES(1,1,'fold_errors','[8.93762347195286, 14.797828057771852, 6.9750300105812295]');
INSERT INTO "trial_user_attributes" VALUES(2,1,'n_vectors','5');
INSERT INTO "trial_user_attributes" VALUES(3,2,'fold_errors','[11.039016673634894, 15.663113178885425, 9.399850261033551]');
INSERT INTO "trial_user_attributes" VALUES(4,2,'n_vectors','7');
INSERT INTO "trial_user_attributes" VALUES(5,3,'fold_errors','[6.784772047656798, 8.67197501454035, 6.570377955707196]');
INSERT INTO "trial_user_attributes" VALUES(6,3,'n_vectors','7');
INSERT INTO "trial_user_attributes" VALUES(7,4,'pruned','"behind the best trials after fold 1"');
INSERT INTO "trial_user_attributes" VALUES(8,4,'fold_errors','[11.267494505342478]');
INSERT INTO "trial_user_attributes" VALUES(9,4,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(10,5,'fold_errors','[9.812525454440634, 14.43487686080992, 8.135264035103829]');
INSERT INTO "trial_user_attributes" VALUES(11,5,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(12,6,'fold_errors','[7.950710701878872, 6.2106055413664425, 7.39538154196991]');
INSERT INTO "trial_user_attributes" VALUES(13,6,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(14,7,'fold_errors','[7.575459162730824, 11.411363303711795, 7.680074298913516]');
INSERT INTO "trial_user_attributes" VALUES(15,7,'n_vectors','5');
INSERT INTO "trial_user_attributes" VALUES(16,8,'fold_errors','[6.782546450941891, 6.601959654681345, 7.278902903478889]');
INSERT INTO "trial_user_attributes" VALUES(17,8,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(18,9,'pruned','"behind the best trials after fold 1"');
INSERT INTO "trial_user_attributes" VALUES(19,9,'fold_errors','[9.713178400581622]');
INSERT INTO "trial_user_attributes" VALUES(20,9,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(21,10,'pruned','"behind the best trials after fold 1"');
INSERT INTO "trial_user_attributes" VALUES(22,10,'fold_errors','[11.514813488190725]');
INSERT INTO "trial_user_attributes" VALUES(23,10,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(24,11,'fold_errors','[6.7911765183245265, 7.118232002245301, 5.891723462046509]');
INSERT INTO "trial_user_attributes" VALUES(25,11,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(26,12,'fold_errors','[5.901299091942507, 5.762409806229759, 5.769951286677347]');
INSERT INTO "trial_user_attributes" VALUES(27,12,'n_vectors','8');
CREATE TABLE trial_values (
	trial_value_id INTEGER NOT NULL,
	trial_id INTEGER NOT NULL,
	objective INTEGER NOT NULL,
	value FLOAT,
	value_type VARCHAR(7) NOT NULL,
	PRIMARY KEY (trial_value_id),
	UNIQUE (trial_id, objective),
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_values" VALUES(1,1,0,1.02368271801019812268e+01,'FINITE');
INSERT INTO "trial_values" VALUES(2,2,0,1.20339933711846231996e+01,'FINITE');
INSERT INTO "trial_values" VALUES(3,3,0,7.342375005968114543e+00,'FINITE');
INSERT INTO "trial_values" VALUES(4,4,0,1.12674945053424782062e+01,'FINITE');
INSERT INTO "trial_values" VALUES(5,5,0,1.07942221167847947067e+01,'FINITE');
INSERT INTO "trial_values" VALUES(6,6,0,7.18556592840507502017e+00,'FINITE');
INSERT INTO "trial_values" VALUES(7,7,0,8.8889655884520450968e+00,'FINITE');
INSERT INTO "trial_values" VALUES(8,8,0,6.8878030030340413603e+00,'FINITE');
INSERT INTO "trial_values" VALUES(9,9,0,9.71317840058162218497e+00,'FINITE');
INSERT INTO "trial_values" VALUES(10,10,0,1.15148134881907253661e+01,'FINITE');
INSERT INTO "trial_values" VALUES(11,11,0,6.60037732753877914859e+00,'FINITE');
INSERT INTO "trial_values" VALUES(12,12,0,5.81122006161653814615e+00,'FINITE');
CREATE TABLE trials (
	trial_id INTEGER NOT NULL,
	number INTEGER,
	study_id INTEGER,
	state VARCHAR(8) NOT NULL,
	datetime_start DATETIME,
	datetime_complete DATETIME,
	PRIMARY KEY (trial_id),
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "trials" VALUES(1,0,1,'COMPLETE','2027-01-04 11:37:27.156943','2027-01-04 11:37:27.200416');
INSERT INTO "trials" VALUES(2,1,1,'COMPLETE','2027-01-04 11:37:27.204482','2027-01-04 11:37:27.215831');
INSERT INTO "trials" VALUES(3,2,1,'COMPLETE','2027-01-04 11:37:27.217312','2027-01-04 11:37:27.227833');
INSERT INTO "trials" VALUES(4,3,1,'PRUNED','2027-01-04 11:37:27.229114','2027-01-04 11:37:27.237475');
INSERT INTO "trials" VALUES(5,4,1,'COMPLETE','2027-01-04 11:37:27.239057','2027-01-04 11:37:27.250376');
INSERT INTO "trials" VALUES(6,5,1,'COMPLETE','2027-01-04 11:37:27.251639','2027-01-04 11:37:27.262960');
INSERT INTO "trials" VALUES(7,6,1,'COMPLETE','2027-01-04 11:37:27.264249','2027-01-04 11:37:27.275030');
INSERT INTO "trials" VALUES(8,7,1,'COMPLETE','2027-01-04 11:37:27.276285','2027-01-04 11:37:27.288394');
INSERT INTO "trials" VALUES(9,8,1,'PRUNED','2027-01-04 11:37:27.290218','2027-01-04 11:37:27.300226');
INSERT INTO "trials" VALUES(10,9,1,'PRUNED','2027-01-04 11:37:27.301724','2027-01-04 11:37:27.311331');
INSERT INTO "trials" VALUES(11,10,1,'COMPLETE','2027-01-04 11:37:27.312674','2027-01-04 11:37:27.324335');
INSERT INTO "trials" VALUES(12,11,1,'COMPLETE','2027-01-04 11:37:27.325898','2027-01-04 11:37:27.337720');
CREATE TABLE version_info (
	version_info_id INTEGER NOT NULL,
	schema_version INTEGER,
	library_version VARCHAR(256),
	PRIMARY KEY (version_info_id),
	CHECK (version_info_id=1)
);
INSERT INTO "version_info" VALUES(1,12,'5.1.0');
CREATE UNIQUE INDEX ix_studies_study_name ON studies (study_name);
CREATE INDEX ix_trials_study_id ON trials (study_id);
COMMIT;
