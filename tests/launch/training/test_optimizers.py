import numpy as np

from launch import configs
from launch.training import optimizers


def test_the_papers_optimiser_clips_then_adds_l2_then_takes_an_adadelta_step():
    optimizer = optimizers.at_constant_rate(configs.load("listops/paper").parser.optimizer)
    params = {"a": np.array([10.0, 0.0]), "b": np.array([0.0])}
    grads = {"a": np.array([0.004, 0.008]), "b": np.array([-2.0])}
    updates, _ = optimizer.update(grads, optimizer.init(params), params)
    seen = np.array([0.001 + 1e-4 * 10, 0.002, -0.5])
    expected = -0.1 * seen * np.sqrt(1e-6) / np.sqrt(0.1 * seen**2 + 1e-6)
    np.testing.assert_allclose(np.r_[updates["a"], updates["b"]], expected, rtol=1e-4)
