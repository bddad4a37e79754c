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
INSERT INTO "study_system_attributes" VALUES(1,1,'dashboard:note_str:0','"### The data and the search\n\n    Data: table.csv\n    Target: yield (regression); the value is the CV RMSE\n    60 rows: 48 to train on, with 3 folds, and 12 locked away to test.\n    Split at random, stratified on the target, with repeated rows on one side.\n    temperature: number, relevance 54.4%\n    minutes: number, relevance 30.8%\n    stirring: left out (too little effect)\n    catalyst: 3 categories, relevance 14.7%\n    room_humidity: number, relevance 0.1%\n    yield: the target\n    Command: optuna-swarm tune table.csv --target yield --folds 3 --max-vectors 8 --trials 12 --out run --seed 0 --sampler soa\n\nA pruned trial''s value is an estimate from the folds that it ran. Where trials are pruned, the contour plot of optuna-dashboard 0.21 puts values on the wrong trials, unless you turn on \"Use Plotly Python library\" in its settings.\n"');
INSERT INTO "study_system_attributes" VALUES(2,1,'dashboard:note_ver','1');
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
INSERT INTO "study_user_attributes" VALUES(1,1,'optuna_swarm','{"version": 1, "fingerprint": {"the target column": "yield", "the target''s data": "344ba240a4d041fe", "the features'' data": "f1bf6c14feedb8d5", "the test split": "ffb965af1cd063d2", "the weights": "", "the seed": 0, "the version": 3, "the task": "regression", "the scoring": "rmse", "the folds": "33de64f2643805cb", "the kernel": [], "the gamma": [], "the alpha": [], "the noise": [], "the feature widths": true, "the max features": null, "the max vectors": 8, "the front": false, "the keep outliers": false}, "sampler": {"name": "soa", "settings": {"seed": 0, "population_size": null, "variant": "adaptive", "surrogate": true, "n_generations": null, "jitter": 0.7}}, "earlier_samplers": []}');
INSERT INTO "study_user_attributes" VALUES(2,1,'rvm_fingerprint','{"version": 3, "task": "regression", "scoring": "rmse", "features": "2042cfa6223baa70", "target": "5d43736eed8f311d", "folds": "33de64f2643805cb", "weights": "", "kernel": [], "gamma": [], "alpha": [], "noise": [], "feature_widths": true, "max_features": null, "max_vectors": 8, "front": false, "keep_outliers": false}');
CREATE TABLE trial_heartbeats (
	trial_heartbeat_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	heartbeat DATETIME NOT NULL, 
	PRIMARY KEY (trial_heartbeat_id), 
	UNIQUE (trial_id), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_heartbeats" VALUES(1,1,'2027-01-08 14:20:39');
INSERT INTO "trial_heartbeats" VALUES(2,2,'2027-01-08 14:20:39');
INSERT INTO "trial_heartbeats" VALUES(3,3,'2027-01-08 14:20:39');
INSERT INTO "trial_heartbeats" VALUES(4,4,'2027-01-08 14:20:39');
INSERT INTO "trial_heartbeats" VALUES(5,5,'2027-01-08 14:20:39');
INSERT INTO "trial_heartbeats" VALUES(6,6,'2027-01-08 14:20:39');
INSERT INTO "trial_heartbeats" VALUES(7,7,'2027-01-08 14:20:39');
INSERT INTO "trial_heartbeats" VALUES(8,8,'2027-01-08 14:20:39');
INSERT INTO "trial_heartbeats" VALUES(9,9,'2027-01-08 14:20:39');
INSERT INTO "trial_heartbeats" VALUES(10,10,'2027-01-08 14:20:39');
INSERT INTO "trial_heartbeats" VALUES(11,11,'2027-01-08 14:20:39');
INSERT INTO "trial_heartbeats" VALUES(12,12,'2027-01-08 14:20:39');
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
INSERT INTO "trial_intermediate_values" VALUES(1,1,0,8.0842445513118229,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(2,1,1,7.3656001580499266,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(3,1,2,7.2835081990386899,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(4,2,0,9.1520068250507709,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(5,2,1,11.809710026045064,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(6,2,2,10.716818236731198,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(7,3,0,7.5746554460787658,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(8,3,1,6.9035844574573204,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(9,3,2,6.9524653163834431,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(10,4,0,9.4944463018151062,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(11,4,2,8.8722561721197835,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(12,5,0,9.2935131945126077,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(13,5,1,11.937606616981789,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(14,5,2,11.986487475907911,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(15,6,0,7.2924602830183458,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(16,6,1,6.9489590902571248,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(17,6,2,7.1310044035958002,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(18,7,0,7.4870128365809343,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(19,7,1,6.8826543185350335,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(20,7,2,7.1475485231017926,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(21,8,0,7.6669283793800904,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(22,8,1,6.6187300765968944,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(23,8,2,6.5643614707431732,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(24,9,0,8.1419343249644776,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(25,9,2,7.0393674163275604,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(26,10,0,7.8514444982565284,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(27,10,2,6.7488775896196112,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(28,11,0,9.7218392319162685,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(29,11,2,8.6192723232793505,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(30,12,0,6.9570132096418025,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(31,12,1,7.780217095036825,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(32,12,2,7.7258484891831039,'FINITE');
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
INSERT INTO "trial_params" VALUES(1,1,'gamma',0.029326973066331686,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(2,1,'alpha',1.3758322844429273e-05,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(3,1,'noise',0.058629533538422991,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
INSERT INTO "trial_params" VALUES(4,2,'gamma',0.084320063595979891,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(5,2,'alpha',13.11928994073148,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(6,2,'noise',0.072738371757624862,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
INSERT INTO "trial_params" VALUES(7,3,'gamma',0.032429120499397932,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(8,3,'alpha',4.4319240920177026e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(9,3,'noise',0.029323316230135853,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
INSERT INTO "trial_params" VALUES(10,4,'gamma',0.54890093378413507,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(11,4,'alpha',14.447141496317608,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(12,4,'noise',0.0082027034823120848,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
INSERT INTO "trial_params" VALUES(13,5,'gamma',0.011081072581038846,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(14,5,'alpha',11.603138731453258,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(15,5,'noise',0.012314147755172936,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
INSERT INTO "trial_params" VALUES(16,6,'gamma',0.079569057232718385,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(17,6,'alpha',0.0011404829850382358,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(18,6,'noise',0.012358588112655831,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
INSERT INTO "trial_params" VALUES(19,7,'gamma',0.010081959615509974,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(20,7,'alpha',0.0019803355328202946,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(21,7,'noise',0.052379268316796714,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
INSERT INTO "trial_params" VALUES(22,8,'gamma',0.024604620042357195,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(23,8,'alpha',1.4715549934661238e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(24,8,'noise',0.013621779678112041,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
INSERT INTO "trial_params" VALUES(25,9,'gamma',0.028779342468808304,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(26,9,'alpha',1.4715549934661238e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(27,9,'noise',0.0022676185362463619,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
INSERT INTO "trial_params" VALUES(28,10,'gamma',0.0028573516707608195,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(29,10,'alpha',2.3310399857188861e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(30,10,'noise',0.020634569164477888,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
INSERT INTO "trial_params" VALUES(31,11,'gamma',0.68818839941114329,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(32,11,'alpha',3.8787737915001843e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(33,11,'noise',0.0051786209327960107,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
INSERT INTO "trial_params" VALUES(34,12,'gamma',0.011651122433449748,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0027, "high": 1.3, "log": true}}');
INSERT INTO "trial_params" VALUES(35,12,'alpha',1.8033782811067785e-06,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 1e-06, "high": 100.0, "log": true}}');
INSERT INTO "trial_params" VALUES(36,12,'noise',0.0091357589095752024,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0019, "high": 0.18, "log": true}}');
CREATE TABLE trial_system_attributes (
	trial_system_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_system_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_system_attributes" VALUES(1,1,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(2,1,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 0}');
INSERT INTO "trial_system_attributes" VALUES(3,2,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(4,2,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 1, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(5,3,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(6,3,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 2, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(7,4,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(8,4,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 3, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(9,5,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(10,5,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 4, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(11,6,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(12,6,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 5, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(13,7,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(14,7,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 6, "start": 0}');
INSERT INTO "trial_system_attributes" VALUES(15,8,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(16,8,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 7, "start": 0, "leader": 2, "shape": {"sensitivity": {"alpha": -0.4, "gamma": -0.56, "noise": -0.32}, "trend": -0.17, "noise": -9.0}}');
INSERT INTO "trial_system_attributes" VALUES(17,9,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(18,9,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 8, "start": 0, "leader": 7, "shape": {"sensitivity": {"alpha": -0.23, "gamma": -0.58, "noise": -0.36}, "trend": -0.12, "noise": -9.0}}');
INSERT INTO "trial_system_attributes" VALUES(19,10,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(20,10,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 9, "start": 0, "leader": 7, "shape": {"sensitivity": {"alpha": -0.02, "gamma": -0.58, "noise": -0.46}, "trend": -0.19, "noise": -9.0}}');
INSERT INTO "trial_system_attributes" VALUES(21,11,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(22,11,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 10, "start": 0, "leader": 7, "shape": {"sensitivity": {"alpha": 0.12, "gamma": -0.57, "noise": -0.37}, "trend": -0.52, "noise": -9.0}}');
INSERT INTO "trial_system_attributes" VALUES(23,12,'optuna_swarm:lease','{"version": 2, "token": "0e30f2b87f5a5f9f", "machine": "vm:4026531836:23c8fd36-4469", "pid": 26974, "started": 1799418036.82, "thread": 26991, "place": "65024:5358822/1", "deaths": 0}');
INSERT INTO "trial_system_attributes" VALUES(24,12,'optuna_swarm:turn','{"version": 1, "generation": 0, "member": 11, "start": 0, "leader": 7, "shape": {"sensitivity": {"alpha": 0.28, "gamma": -0.38, "noise": -0.54}, "trend": -0.88, "noise": -9.0}}');
CREATE TABLE trial_user_attributes (
	trial_user_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_user_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_user_attributes" VALUES(1,1,'fold_errors','[8.084244551311823, 6.64695576478803, 7.119324281016216]');
INSERT INTO "trial_user_attributes" VALUES(2,1,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(3,2,'fold_errors','[9.152006825050771, 14.467413227039359, 8.531034658103465]');
INSERT INTO "trial_user_attributes" VALUES(4,2,'n_vectors','6');
INSERT INTO "trial_user_attributes" VALUES(5,3,'fold_errors','[7.574655446078766, 6.232513468835875, 7.050227034235688]');
INSERT INTO "trial_user_attributes" VALUES(6,3,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(7,4,'pruned','"behind the best trials after fold 1"');
INSERT INTO "trial_user_attributes" VALUES(8,4,'fold_errors','[9.494446301815106]');
INSERT INTO "trial_user_attributes" VALUES(9,4,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(10,5,'pruned','"behind the best trials after fold 2"');
INSERT INTO "trial_user_attributes" VALUES(11,5,'fold_errors','[9.293513194512608, 14.581700039450968]');
INSERT INTO "trial_user_attributes" VALUES(12,5,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(13,6,'fold_errors','[7.292460283018346, 6.605457897495903, 7.495095030273153]');
INSERT INTO "trial_user_attributes" VALUES(14,6,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(15,7,'fold_errors','[7.487012836580934, 6.278295800489132, 7.677336932235308]');
INSERT INTO "trial_user_attributes" VALUES(16,7,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(17,8,'fold_errors','[7.66692837938009, 5.570531773813698, 6.455624259035732]');
INSERT INTO "trial_user_attributes" VALUES(18,8,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(19,9,'pruned','"behind the best trials after fold 1"');
INSERT INTO "trial_user_attributes" VALUES(20,9,'fold_errors','[8.141934324964478]');
INSERT INTO "trial_user_attributes" VALUES(21,9,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(22,10,'pruned','"behind the best trials after fold 1"');
INSERT INTO "trial_user_attributes" VALUES(23,10,'fold_errors','[7.851444498256528]');
INSERT INTO "trial_user_attributes" VALUES(24,10,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(25,11,'pruned','"behind the best trials after fold 1"');
INSERT INTO "trial_user_attributes" VALUES(26,11,'fold_errors','[9.721839231916269]');
INSERT INTO "trial_user_attributes" VALUES(27,11,'n_vectors','8');
INSERT INTO "trial_user_attributes" VALUES(28,12,'pruned','"behind the best trials after fold 2"');
INSERT INTO "trial_user_attributes" VALUES(29,12,'fold_errors','[6.9570132096418025, 8.603420980431848]');
INSERT INTO "trial_user_attributes" VALUES(30,12,'n_vectors','8');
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
INSERT INTO "trial_values" VALUES(1,1,0,7.2835081990386899,'FINITE');
INSERT INTO "trial_values" VALUES(2,2,0,10.716818236731198,'FINITE');
INSERT INTO "trial_values" VALUES(3,3,0,6.9524653163834431,'FINITE');
INSERT INTO "trial_values" VALUES(4,4,0,8.8722561721197835,'FINITE');
INSERT INTO "trial_values" VALUES(5,5,0,11.986487475907911,'FINITE');
INSERT INTO "trial_values" VALUES(6,6,0,7.1310044035958002,'FINITE');
INSERT INTO "trial_values" VALUES(7,7,0,7.1475485231017926,'FINITE');
INSERT INTO "trial_values" VALUES(8,8,0,6.5643614707431732,'FINITE');
INSERT INTO "trial_values" VALUES(9,9,0,7.0393674163275604,'FINITE');
INSERT INTO "trial_values" VALUES(10,10,0,6.7488775896196112,'FINITE');
INSERT INTO "trial_values" VALUES(11,11,0,8.6192723232793505,'FINITE');
INSERT INTO "trial_values" VALUES(12,12,0,7.7258484891831039,'FINITE');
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
INSERT INTO "trials" VALUES(1,0,1,'COMPLETE','2027-01-08 14:20:39.391861','2027-01-08 14:20:39.430687');
INSERT INTO "trials" VALUES(2,1,1,'COMPLETE','2027-01-08 14:20:39.435879','2027-01-08 14:20:39.449360');
INSERT INTO "trials" VALUES(3,2,1,'COMPLETE','2027-01-08 14:20:39.451555','2027-01-08 14:20:39.463264');
INSERT INTO "trials" VALUES(4,3,1,'PRUNED','2027-01-08 14:20:39.465150','2027-01-08 14:20:39.471179');
INSERT INTO "trials" VALUES(5,4,1,'PRUNED','2027-01-08 14:20:39.472774','2027-01-08 14:20:39.481335');
INSERT INTO "trials" VALUES(6,5,1,'COMPLETE','2027-01-08 14:20:39.483113','2027-01-08 14:20:39.493986');
INSERT INTO "trials" VALUES(7,6,1,'COMPLETE','2027-01-08 14:20:39.495764','2027-01-08 14:20:39.506709');
INSERT INTO "trials" VALUES(8,7,1,'COMPLETE','2027-01-08 14:20:39.508388','2027-01-08 14:20:39.519992');
INSERT INTO "trials" VALUES(9,8,1,'PRUNED','2027-01-08 14:20:39.521727','2027-01-08 14:20:39.528052');
INSERT INTO "trials" VALUES(10,9,1,'PRUNED','2027-01-08 14:20:39.529632','2027-01-08 14:20:39.535695');
INSERT INTO "trials" VALUES(11,10,1,'PRUNED','2027-01-08 14:20:39.537167','2027-01-08 14:20:39.543478');
INSERT INTO "trials" VALUES(12,11,1,'PRUNED','2027-01-08 14:20:39.544958','2027-01-08 14:20:39.553839');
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
