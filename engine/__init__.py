"""All computation. Imports no Qt."""
