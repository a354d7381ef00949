"""The Gaussian densities of Dahmen et al. Others import `kernel`, `mixture` and `covariances`."""
