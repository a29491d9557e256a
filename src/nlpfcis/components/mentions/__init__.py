"""What the components that find mentions share: dictionaries, radicals and a base class."""
