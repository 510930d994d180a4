"""The only package that touches Java: the JVM, bulk transfer, training and serialisation."""
