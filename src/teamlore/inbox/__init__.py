"""What needs a person, and the changes that reach across features: save, accept, reject, edit and forget."""
