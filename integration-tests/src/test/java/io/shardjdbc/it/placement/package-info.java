/** Tests that rules and text folds put rows where the servers look for them, and the program that made the folds. */
@NullMarked
package io.shardjdbc.it.placement;

import org.jspecify.annotations.NullMarked;
