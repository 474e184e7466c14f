/** Tests of the commands that bring rows in, check them and move them, and of running a MyCat folder. */
@NullMarked
package io.shardjdbc.it.moving;

import org.jspecify.annotations.NullMarked;
