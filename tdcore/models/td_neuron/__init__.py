"""The TD-neuron of Sona, Sperduti and Starita. Others import `classifier`."""
