package wekalr.trees;

import static wekalr.trees.PackedNode.weightAt;
import static wekalr.trees.PackedNode.weightOf;

import weka.core.ContingencyTables;

/**
 * The small nodes, which are most of a tree, on complete rows of numeric features.
 *
 * <p>There, starting and ending loops takes longer than running them. So the first small node on a
 * path is packed: its rows become the bits of a word. They are sorted at most once by each feature, and
 * nothing below it is moved.
 */
final class PackedView implements ForestView {
  private static final int MOST_WEIGHT = 127;
  /** The units of an estimate in one nat. Its lowest six bits are left for the cut's place. */
  private static final double SCALE = 0x1p21;
  /** Two estimates have 18 terms each, which are out by at most 32, and a place. */
  private static final long MARGIN = 2048;
  /** Added to the estimate of a cut between equal values. It outweighs any gain and any margin. */
  private static final int NO_CUT = -1 << 30;

  private static final double[] EXACT = EntropyTable.upTo(MOST_WEIGHT, 1).exact;
  /** Just over a power of 2, so that the stretches start in different sets of the cache. */
  private static final int STRIDE = 136;
  /** A stretch for each weight has, at w, the sum of the two terms when w of it goes first. */
  private static final int[] TERMS = new int[1 << 15];

  static {
    for (int weight = 0; weight <= MOST_WEIGHT; weight++) {
      for (int first = 0; first <= weight; first++) {
        double nats = EXACT[first] + EXACT[weight - first];
        TERMS[STRIDE * weight + first] = (int) Math.round(nats * SCALE / Long.SIZE) * Long.SIZE;
      }
    }
  }

  // An item has, from its lowest bit up: a row's weight, its class's byte in the tally, its bit
  // among the members, and the number of rises in value up to it.
  private static final int CLASS_AT = 7;
  private static final int MEMBER_AT = 10;
  private static final int RISES_AT = 16;

  private final WholeSample sample;
  private final Columns columns;
  /** By the table's row: its item, but for the rises. */
  private final int[] itemOf;

  private final int[] byteOf; // by class
  private final int[] rowOf = new int[Long.SIZE]; // by member
  private int[] labels;
  /** Has the rows of the node that was packed last. */
  private Node packed;
  /** By feature: which such node its items are of. */
  private final Node[] packedBy;
  /** By feature: the packed node's items by ascending value, and each member's place as a bit. */
  private final int[][] items;

  private final long[][] placeOf;

  private long members;
  private long tally;
  private int total;
  /** By feature: the places of the entered node's rows. A cut at a place lies before its row. */
  private final long[] places;

  private int feature;
  private final int[] gains = new int[Long.SIZE];
  private final int[] cursors = new int[Long.BYTES];
  private long membersBefore;
  private long tallyBefore;

  PackedView(WholeSample sample) {
    this.sample = sample;
    columns = sample.columns;
    itemOf = new int[columns.rows];
    byteOf = new int[sample.classes.weights.length];
    packedBy = new Node[columns.width];
    items = new int[columns.width][Long.SIZE];
    placeOf = new long[columns.width][Long.SIZE];
    places = new long[columns.width];
  }

  /** One packed node must be grown to its end before the next is entered. */
  static boolean fits(Node node) {
    return node instanceof PackedNode
        || node.to - node.from <= Long.SIZE
            && node.weight <= MOST_WEIGHT
            && node.classWeights.length <= 2 * Long.BYTES;
  }

  @Override
  public boolean enter(Node node) {
    if (node instanceof PackedNode) {
      members = ((PackedNode) node).members;
      tally = ((PackedNode) node).tally;
    } else {
      pack(node);
    }
    total = weightOf(tally);
    return !repeatsOneRow();
  }

  private boolean repeatsOneRow() {
    long rest = members & members - 1;
    while (rest != 0 && columns.areCopies(rowOf[first(members)], rowOf[first(rest)])) {
      rest &= rest - 1;
    }
    return rest == 0;
  }

  private void pack(Node node) {
    packClasses(node.classWeights);
    int size = node.to - node.from;
    members = -1L >>> Long.SIZE - size;
    int[] weightOf = sample.examples.weightOf;
    int[] classOf = sample.examples.classOf;
    for (int member = 0; member < size; member++) {
      int row = node.rows[node.from + member];
      rowOf[member] = row;
      itemOf[row] = member << MEMBER_AT | byteOf[classOf[row]] << CLASS_AT | weightOf[row];
    }
    packed = new Node(node.rows, node.from, node.to);
    if (sample.order instanceof RowOrder.Kept) { // no sort to spare, so `take` need never guess
      for (int feature = 0; feature < columns.width; feature++) {
        packOrder(feature);
      }
    }
  }

  /** In ascending order, in which Weka sums over them. */
  private void packClasses(double[] pairs) {
    labels = new int[pairs.length / 2];
    tally = 0;
    for (int i = 0; i < pairs.length; i += 2) {
      int label = (int) pairs[i];
      int lower = 0;
      for (int j = 0; j < pairs.length; j += 2) {
        lower += (int) pairs[j] - label >>> 31;
      }
      labels[lower] = label;
      byteOf[label] = lower;
      tally += (long) pairs[i + 1] << Byte.SIZE * lower;
    }
  }

  private void packOrder(int feature) {
    packedBy[feature] = packed;
    sample.order.sort(feature, packed);
    int from = packed.from;
    int size = packed.to - from;
    int[] sorted = sample.order.lists[feature];
    int[] ranks = columns.ranks(feature);
    int[] itemOf = this.itemOf;
    int[] items = this.items[feature];
    long[] placeOf = this.placeOf[feature];
    for (int place = 0, rank = 0, rises = 0; place < size; place++) {
      int row = sorted[from + place];
      int item = itemOf[row];
      rises += rank - ranks[row] >>> 31;
      rank = ranks[row];
      items[place] = rises << RISES_AT | item;
      placeOf[item >> MEMBER_AT] = 1L << place;
    }
  }

  @Override
  public long margin() {
    return Math.min(MARGIN * Sample.marginFactor, -NO_CUT / 4);
  }

  @Override
  public long asEstimate(double bits) {
    return (long) (bits * ContingencyTables.log2 * total * SCALE);
  }

  @Override
  public boolean take(int feature) {
    if (packedBy[feature] != packed) {
      packOrder(feature);
    }
    long[] placeOf = this.placeOf[feature];
    long found = 0;
    for (long rest = members; rest != 0; rest &= rest - 1) {
      found |= placeOf[first(rest)];
    }
    places[feature] = found;
    recall(feature);
    return items[feature][first(found)] >> RISES_AT < items[feature][last(found)] >> RISES_AT;
  }

  @Override
  public void recall(int feature) {
    this.feature = feature;
  }

  @Override
  public void list(int feature, Shortlist shortlist) {
    estimate();
    int[] gains = this.gains;
    int best = NO_CUT;
    int second = NO_CUT;
    for (long rest = places[feature]; rest != 0; rest &= rest - 1) {
      second = Math.max(second, Math.min(best, gains[first(rest)]));
      best = Math.max(best, gains[first(rest)]);
    }
    if (best < shortlist.bar()) {
      return;
    }
    long bar = best - shortlist.slack;
    if (second < bar) {
      shortlist.add(feature, best & Long.SIZE - 1, best);
      return;
    }
    for (long rest = places[feature]; rest != 0; rest &= rest - 1) {
      if (gains[first(rest)] >= bar) {
        shortlist.add(feature, first(rest), gains[first(rest)]);
      }
    }
  }

  private void estimate() {
    int[] items = this.items[feature];
    int[] gains = this.gains;
    int[] cursors = this.cursors;
    for (int i = 0; i < Long.BYTES; i++) {
      cursors[i] = STRIDE * weightAt(tally, Byte.SIZE * i);
    }
    int side = STRIDE * total;
    int sum = term(side);
    int previous = 1 << 30;
    for (long rest = places[feature]; rest != 0; rest &= rest - 1) {
      int place = first(rest);
      int item = items[place];
      int isLevel = item - (previous | (1 << RISES_AT) - 1) - 1 >> 31;
      gains[place] = sum - term(side) + place + (isLevel & NO_CUT);
      int weight = item & MOST_WEIGHT;
      int cursor = cursors[byteIn(item)];
      cursors[byteIn(item)] = cursor + weight;
      sum += term(cursor + weight) - term(cursor);
      side += weight;
      previous = item;
    }
  }

  /** The mask only spares the check of the bounds. */
  private static int term(int at) {
    return TERMS[at & TERMS.length - 1];
  }

  /** The same operations as in `WholeSums`. */
  @Override
  public double gainOfCut(int cut) {
    countBefore(cut);
    double prior = -withBranch(0, tally);
    double entropy = -withBranch(withBranch(0, tallyBefore), tally - tallyBefore);
    double divisor = total * ContingencyTables.log2;
    return prior / divisor - entropy / divisor;
  }

  private double withBranch(double sum, long branch) {
    for (int i = 0; i < labels.length; i++) {
      sum += EXACT[weightAt(branch, Byte.SIZE * i)];
    }
    return sum - EXACT[weightOf(branch)];
  }

  @Override
  public double gainOfSplit(int feature, int cut) {
    return gainOfCut(cut);
  }

  /** Only the shorter side is counted. */
  private void countBefore(int cut) {
    long before = placesBefore(cut);
    long after = places[feature] - before;
    long isAfter = Long.bitCount(after) - Long.bitCount(before) >> 31;
    int[] items = this.items[feature];
    long counted = 0;
    long sum = 0;
    for (long rest = before & ~isAfter | after & isAfter; rest != 0; rest &= rest - 1) {
      int item = items[first(rest)];
      counted |= 1L << memberIn(item);
      sum += (long) (item & MOST_WEIGHT) << Byte.SIZE * byteIn(item);
    }
    membersBefore = counted ^ members & isAfter;
    tallyBefore = sum + (tally - 2 * sum & isAfter);
  }

  private long placesBefore(int cut) {
    return places[feature] & (1L << cut) - 1;
  }

  @Override
  public double valueBefore(int cut) {
    return valueAfter(last(placesBefore(cut)));
  }

  @Override
  public double valueAfter(int cut) {
    return columns.values[feature][rowOf[memberIn(items[feature][cut])]];
  }

  @Override
  public void divide(Node node, int cut) {
    countBefore(cut);
    Node before = new PackedNode(membersBefore, tallyBefore, labels);
    Node after = new PackedNode(members - membersBefore, tally - tallyBefore, labels);
    before.share = before.weight / total;
    after.share = after.weight / total;
    node.children = new Node[] {before, after};
  }

  private static int byteIn(int item) {
    return item >> CLASS_AT & Long.BYTES - 1;
  }

  private static int memberIn(int item) {
    return item >> MEMBER_AT & Long.SIZE - 1;
  }

  private static int first(long bits) {
    return Long.numberOfTrailingZeros(bits);
  }

  private static int last(long bits) {
    return Long.SIZE - 1 - Long.numberOfLeadingZeros(bits);
  }
}
