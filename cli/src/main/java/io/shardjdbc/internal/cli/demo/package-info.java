/** A tour of the product on embedded databases. Touches only its own temporary folder, and a Redis that it is given. */
@NullMarked
package io.shardjdbc.internal.cli.demo;

import org.jspecify.annotations.NullMarked;
