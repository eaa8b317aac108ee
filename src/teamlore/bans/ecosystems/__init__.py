"""How each language's packages are declared, imported and installed. Each module here is an `Ecosystem`."""
