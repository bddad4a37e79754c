"""An RVM's intervals among the data, and how they widen beyond it."""

import numpy as np

from rvm import RVR

rng = np.random.default_rng(0)
X = rng.uniform(-10, 10, (200, 1))
y = np.sinc(X[:, 0] / np.pi) + rng.normal(0, 0.1, 200)
model = RVR(gamma=0.1).fit(X, y)

print(f"{len(model.relevance_)} vectors of {len(X)} rows")
for x in (0.0, 5.0, 12.0, 30.0):
    lower, upper = model.predict_interval([[x]], coverage=0.95)
    print(f"x = {x:4}: from {lower[0]:.2f} to {upper[0]:.2f}")
