"""What the workers tell a program that hands their tools to a model of its own."""
