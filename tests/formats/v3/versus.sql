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
INSERT INTO "studies" VALUES(1,'pso-seed0');
INSERT INTO "studies" VALUES(2,'tpe-seed0');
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
INSERT INTO "study_directions" VALUES(2,'MINIMIZE',2,0);
CREATE TABLE study_system_attributes (
	study_system_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_system_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_system_attributes" VALUES(1,1,'dashboard:note_str:0','"### The data and the search\n\n    Data: table.csv\n    Target: yield (regression); the value is the CV RMSE\n    60 rows: 48 to train on, with 2 folds, and 12 locked away to test.\n    Split at random, stratified on the target, with repeated rows on one side.\n    temperature: number, relevance 37.4%\n    minutes: number, relevance 45.4%\n    stirring: left out (too little effect)\n    catalyst: 3 categories, relevance 17.2%\n    room_humidity: left out (too little effect)\n    yield: the target\n    Command: optuna-swarm compare table.csv --target yield --folds 2 --max-vectors 8 --trials 4 --out versus --seed 0 --samplers pso,tpe --seeds 1 --workers 1\n\nA pruned trial''s value is an estimate from the folds that it ran. Where trials are pruned, the contour plot of optuna-dashboard 0.21 puts values on the wrong trials, unless you turn on \"Use Plotly Python library\" in its settings.\n"');
INSERT INTO "study_system_attributes" VALUES(2,1,'dashboard:note_ver','1');
INSERT INTO "study_system_attributes" VALUES(3,1,'study:metric_names','["CV RMSE"]');
INSERT INTO "study_system_attributes" VALUES(4,2,'dashboard:note_str:0','"### The data and the search\n\n    Data: table.csv\n    Target: yield (regression); the value is the CV RMSE\n    60 rows: 48 to train on, with 2 folds, and 12 locked away to test.\n    Split at random, stratified on the target, with repeated rows on one side.\n    temperature: number, relevance 37.4%\n    minutes: number, relevance 45.4%\n    stirring: left out (too little effect)\n    catalyst: 3 categories, relevance 17.2%\n    room_humidity: left out (too little effect)\n    yield: the target\n    Command: optuna-swarm compare table.csv --target yield --folds 2 --max-vectors 8 --trials 4 --out versus --seed 0 --samplers pso,tpe --seeds 1 --workers 1\n\nA pruned trial''s value is an estimate from the folds that it ran. Where trials are pruned, the contour plot of optuna-dashboard 0.21 puts values on the wrong trials, unless you turn on \"Use Plotly Python library\" in its settings.\n"');
INSERT INTO "study_system_attributes" VALUES(5,2,'dashboard:note_ver','1');
INSERT INTO "study_system_attributes" VALUES(6,2,'study:metric_names','["CV RMSE"]');
CREATE TABLE study_user_attributes (
	study_user_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_user_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_user_attributes" VALUES(1,1,'optuna_swarm','{"version": 1, "fingerprint": {"the target column": "yield", "the target''s data": "344ba240a4d041fe", "the features'' data": "f1bf6c14feedb8d5", "the test split": "ffb965af1cd063d2", "the weights": "", "the seed": 0, "the version": 3, "the task": "regression", "the scoring": "rmse", "the folds": "117be58755fbed08", "the kernel": [], "the gamma": [], "the alpha": [], "the noise": [], "the feature widths": true, "the max features": null, "the max vectors": 8, "the front": false, "the keep outliers": false, "the population": null, "the generations": null}, "sampler": {"name": "pso", "settings": {"seed": 0, "population_size": null, "variant": "adaptive", "surrogate": true, "n_generations": null, "c1": 1.5, "c2": 1.5, "inertia": 0.5}}, "earlier_samplers": []}');
INSERT INTO "study_user_attributes" VALUES(2,1,'rvm_fingerprint','{"version": 3, "task": "regression", "scoring": "rmse", "features": "2042cfa6223baa70", "target": "5d43736eed8f311d", "folds": "117be58755fbed08", "weights": "", "kernel": [], "gamma": [], "alpha": [], "noise": [], "feature_widths": true, "max_features": null, "max_vectors": 8, "front": false, "keep_outliers": false}');
INSERT INTO "study_user_attributes" VALUES(3,2,'optuna_swarm','{"version": 1, "fingerprint": {"the target column": "yield", "the target''s data": "344ba240a4d041fe", "the features'' data": "f1bf6c14feedb8d5", "the test split": "ffb965af1cd063d2", "the weights": "", "the seed": 0, "the version": 3, "the task": "regression", "the scoring": "rmse", "the folds": "117be58755fbed08", "the kernel": [], "the gamma": [], "the alpha": [], "the noise": [], "the feature widths": true, "the max features": null, "the max vectors": 8, "the front": false, "the keep outliers": false, "the population": null, "the generations": null}, "sampler": {"name": "tpe", "settings": {"seed": 0}}, "earlier_samplers": []}');
INSERT INTO "study_user_attributes" VALUES(4,2,'rvm_fingerprint','{"version": 3, "task": "regression", "scoring": "rmse", "features": "2042cfa6223baa70", "target": "5d43736eed8f311d", "folds": "117be58755fbed08", "weights": "", "kernel": [], "gamma": [], "alpha": [], "noise": [], "feature_widths": true, "max_features": null, "max_vectors": 8, "front": false, "keep_outliers": false}');
CREATE TABLE trial_heartbeats (
	trial_heartbeat_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	heartbeat DATETIME NOT NULL, 
	PRIMARY KEY (trial_heartbeat_id), 
	UNIQUE (trial_id), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_heartbeats" VALUES(1,1,'2027-01-08 14:20:42');
INSERT INTO "trial_heartbeats" VALUES(2,2,'2027-01-08 14:20:42');
INSERT INTO "trial_heartbeats" VALUES(3,3,'2027-01-08 14:20:42');
INSERT INTO "trial_heartbeats" VALUES(4,4,'2027-01-08 14:20:42');
INSERT INTO "trial_heartbeats" VALUES(5,5,'2027-01-08 14:20:42');
INSERT INTO "trial_heartbeats" VALUES(6,6,'2027-01-08 14:20:42');
INSERT INTO "trial_heartbeats" VALUES(7,7,'2027-01-08 14:20:42');
INSERT INTO "trial_heartbeats" VALUES(8,8,'2027-01-08 14:20:42');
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
INSERT INTO "trial_intermediate_values" VALUES(1,1,0,9.9504628576779233,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(2,1,1,10.589946743986154,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(3,2,0,12.492020289355461,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(4,2,1,12.08380572157315,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(5,3,0,9.8738475145364237,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(6,3,1,10.310129098270956,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(7,4,0,11.362007361382776,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(8,4,1,10.882222022850428,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(9,5,0,9.839642860495724,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(10,5,1,10.669733071184641,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(11,6,0,10.991340127124795,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(12,6,1,9.3317793914605431,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(13,7,0,10.174499192287762,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(14,7,1,9.4857323181667113,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(15,8,0,9.1558468044496397,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(16,8,1,9.6408160677649057,'FINITE');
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
INSERT INTO "trial_params" VALUES(1,1,'gamma',0.033063897436007926,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.003, "high": 1.5, "log": true}}');
INSERT INTO "trial_params" VALUES(2,1,'alpha',1.3758322844429273e-05,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(3,1,'noise',0.084346997881140529,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 0.26, "log": true}}');
INSERT INTO "trial_params" VALUES(4,2,'gamma',0.095679773929146797,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.003, "high": 1.5, "log": true}}');
INSERT INTO "trial_params" VALUES(5,2,'alpha',13.11928994073148,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(6,2,'noise',0.10472556716757121,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 0.26, "log": true}}');
INSERT INTO "trial_params" VALUES(7,3,'gamma',0.0365837974549586,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.003, "high": 1.5, "log": true}}');
INSERT INTO "trial_params" VALUES(8,3,'alpha',4.4319240920177026e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(9,3,'noise',0.042081072146727981,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 0.26, "log": true}}');
INSERT INTO "trial_params" VALUES(10,4,'gamma',0.63001952782260051,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.003, "high": 1.5, "log": true}}');
INSERT INTO "trial_params" VALUES(11,4,'alpha',14.447141496317608,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(12,4,'noise',0.011717796237975545,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 0.26, "log": true}}');
INSERT INTO "trial_params" VALUES(13,5,'gamma',0.32793592046193787,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.003, "high": 1.5, "log": true}}');
INSERT INTO "trial_params" VALUES(14,5,'alpha',0.19551377221016053,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(15,5,'noise',0.093826168520140363,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 0.26, "log": true}}');
INSERT INTO "trial_params" VALUES(16,6,'gamma',0.015609621488443836,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.003, "high": 1.5, "log": true}}');
INSERT INTO "trial_params" VALUES(17,6,'alpha',0.10031471418457051,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(18,6,'noise',0.0086200208231970912,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 0.26, "log": true}}');
INSERT INTO "trial_params" VALUES(19,7,'gamma',0.025344937454177121,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.003, "high": 1.5, "log": true}}');
INSERT INTO "trial_params" VALUES(20,7,'alpha',0.63358011201572018,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(21,7,'noise',0.019996124934515143,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 0.26, "log": true}}');
INSERT INTO "trial_params" VALUES(22,8,'gamma',0.48037072826875515,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.003, "high": 1.5, "log": true}}');
INSERT INTO "trial_params" VALUES(23,8,'alpha',6.3881293898906385e-05,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(24,8,'noise',0.032718062333968671,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 0.26, "log": true}}');
CREATE TABLE trial_system_attributes (
	trial_system_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_system_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_system_attributes" VALUES(1,1,'optuna_swarm:lease','{"version": 2, "token": "e5adcdccc7e81e23", "machine": "vm:4026531836:23c8fd36-4469", "pid": 27016, "started": 1799418039.7, "thread": 27040, "place": "65024:5358839/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(2,1,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 0}');
INSERT INTO "trial_system_attributes" VALUES(3,2,'optuna_swarm:lease','{"version": 2, "token": "e5adcdccc7e81e23", "machine": "vm:4026531836:23c8fd36-4469", "pid": 27016, "started": 1799418039.7, "thread": 27040, "place": "65024:5358839/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(4,2,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 1, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(5,3,'optuna_swarm:lease','{"version": 2, "token": "e5adcdccc7e81e23", "machine": "vm:4026531836:23c8fd36-4469", "pid": 27016, "started": 1799418039.7, "thread": 27040, "place": "65024:5358839/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(6,3,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 2, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(7,4,'optuna_swarm:lease','{"version": 2, "token": "e5adcdccc7e81e23", "machine": "vm:4026531836:23c8fd36-4469", "pid": 27016, "started": 1799418039.7, "thread": 27040, "place": "65024:5358839/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(8,4,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 3, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(9,5,'optuna_swarm:lease','{"version": 2, "token": "4be45f41c60fdc0d", "machine": "vm:4026531836:23c8fd36-4469", "pid": 27016, "started": 1799418039.7, "thread": 27043, "place": "65024:5358839/2", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(10,6,'optuna_swarm:lease','{"version": 2, "token": "4be45f41c60fdc0d", "machine": "vm:4026531836:23c8fd36-4469", "pid": 27016, "started": 1799418039.7, "thread": 27043, "place": "65024:5358839/2", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(11,7,'optuna_swarm:lease','{"version": 2, "token": "4be45f41c60fdc0d", "machine": "vm:4026531836:23c8fd36-4469", "pid": 27016, "started": 1799418039.7, "thread": 27043, "place": "65024:5358839/2", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(12,8,'optuna_swarm:lease','{"version": 2, "token": "4be45f41c60fdc0d", "machine": "vm:4026531836:23c8fd36-4469", "pid": 27016, "started": 1799418039.7, "thread": 27043, "place": "65024:5358839/2", "deaths": 0}');
CREATE TABLE trial_user_attributes (
	trial_user_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_user_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_user_attributes" VALUES(1,1,'fold_errors','[9.950462857677923, 11.229430630294383]');
INSERT INTO "trial_user_attributes" VALUES(2,1,'n_vectors','6');
INSERT INTO "trial_user_attributes" VALUES(3,2,'fold_errors','[12.49202028935546, 11.675591153790837]');
INSERT INTO "trial_user_attributes" VALUES(4,2,'n_vectors','6');
INSERT INTO "trial_user_attributes" VALUES(5,3,'fold_errors','[9.873847514536424, 10.746410682005488]');
INSERT INTO "trial_user_attributes" VALUES(6,3,'n_vectors','6');
INSERT INTO "trial_user_attributes" VALUES(7,4,'fold_errors','[11.362007361382776, 10.40243668431808]');
INSERT INTO "trial_user_attributes" VALUES(8,4,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(9,5,'fold_errors','[9.839642860495724, 11.49982328187356]');
INSERT INTO "trial_user_attributes" VALUES(10,5,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(11,6,'fold_errors','[10.991340127124795, 7.672218655796293]');
INSERT INTO "trial_user_attributes" VALUES(12,6,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(13,7,'fold_errors','[10.174499192287762, 8.796965444045659]');
INSERT INTO "trial_user_attributes" VALUES(14,7,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(15,8,'fold_errors','[9.15584680444964, 10.125785331080174]');
INSERT INTO "trial_user_attributes" VALUES(16,8,'n_vectors','8');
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
INSERT INTO "trial_values" VALUES(1,1,0,10.589946743986154,'FINITE');
INSERT INTO "trial_values" VALUES(2,2,0,12.08380572157315,'FINITE');
INSERT INTO "trial_values" VALUES(3,3,0,10.310129098270956,'FINITE');
INSERT INTO "trial_values" VALUES(4,4,0,10.882222022850428,'FINITE');
INSERT INTO "trial_values" VALUES(5,5,0,10.669733071184641,'FINITE');
INSERT INTO "trial_values" VALUES(6,6,0,9.3317793914605431,'FINITE');
INSERT INTO "trial_values" VALUES(7,7,0,9.4857323181667113,'FINITE');
INSERT INTO "trial_values" VALUES(8,8,0,9.6408160677649057,'FINITE');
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
INSERT INTO "trials" VALUES(1,0,1,'COMPLETE','2027-01-08 14:20:42.132715','2027-01-08 14:20:42.161267');
INSERT INTO "trials" VALUES(2,1,1,'COMPLETE','2027-01-08 14:20:42.165688','2027-01-08 14:20:42.174228');
INSERT INTO "trials" VALUES(3,2,1,'COMPLETE','2027-01-08 14:20:42.175516','2027-01-08 14:20:42.183323');
INSERT INTO "trials" VALUES(4,3,1,'COMPLETE','2027-01-08 14:20:42.184642','2027-01-08 14:20:42.192992');
INSERT INTO "trials" VALUES(5,0,2,'COMPLETE','2027-01-08 14:20:42.470869','2027-01-08 14:20:42.485391');
INSERT INTO "trials" VALUES(6,1,2,'COMPLETE','2027-01-08 14:20:42.489124','2027-01-08 14:20:42.498362');
INSERT INTO "trials" VALUES(7,2,2,'COMPLETE','2027-01-08 14:20:42.499815','2027-01-08 14:20:42.508529');
INSERT INTO "trials" VALUES(8,3,2,'COMPLETE','2027-01-08 14:20:42.509902','2027-01-08 14:20:42.518840');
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
