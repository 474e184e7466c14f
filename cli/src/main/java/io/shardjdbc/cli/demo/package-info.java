/** A tour of the product on embedded databases. Touches nothing outside its own temporary folder. */
@NullMarked
package io.shardjdbc.cli.demo;

import org.jspecify.annotations.NullMarked;
