/** The advise command, on schemas whose good keys are known. */
package io.shardjdbc.it.advise;
