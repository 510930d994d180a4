/**
 * Grows the trees of Weka's J48 and RandomForest, with the same predictions and in far less time.
 *
 * <p>{@link wekalr.trees.TreeBuilder} is the way in. The classes here share a few terms.
 *
 * <ul>
 *   <li>A <i>row</i> is an index into the table of features, {@code Columns}.
 *   <li>A <i>place</i> is an index into a list of rows, and a <i>stretch</i> is a range of places.
 *   <li>A <i>cut</i> is a place in a list that is sorted by a numeric feature. The rows before it
 *       would go to the first branch.
 *   <li>An <i>estimate</i> is a cut's gain in fixed point. Where two estimates are within a
 *       <i>margin</i> of each other, Weka's own floating-point formula decides between them.
 *   <li>A weight may be a whole number of <i>parts</i>, such as halves or thirds. Integers can then
 *       stand for the weights.
 *   <li>The <i>drift</i> of a sum bounds how far it may be from Weka's, which adds the same terms
 *       in another order.
 * </ul>
 */
package wekalr.trees;
