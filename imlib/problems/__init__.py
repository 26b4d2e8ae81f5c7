"""One file per problem, with every method for that problem."""
