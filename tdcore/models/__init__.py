"""The classifiers, as scikit-learn estimators that train in steps and can draw their answers.

The classifiers themselves are imported from `tdcore`. Others may also import `base`, `catalogue`
and `settings` (a classifier by name), `serialization` (the model file), `tangent_model`, `band`,
`geometry`, `density.covariances`, `training.holdout` and the snapshots of `td_neuron`.
"""
