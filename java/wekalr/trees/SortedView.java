package wekalr.trees;

/** Any node, through a sample that sorts its rows. */
final class SortedView implements ForestView {
  private final Sample sample;
  private final ForestSums sums;

  SortedView(Sample sample, ForestSums sums) {
    this.sample = sample;
    this.sums = sums;
  }

  Node startTree(Examples examples) {
    return sums.startTree(examples);
  }

  @Override
  public boolean enter(Node node) {
    if (sample.columns.repeatsOneRow(node)) {
      return false;
    }
    sample.enter(node);
    return true;
  }

  @Override
  public long margin() {
    return sample.margin;
  }

  @Override
  public long asEstimate(double bits) {
    return sample.asEstimate(bits);
  }

  @Override
  public boolean take(int feature) {
    sample.take(feature);
    double rounding = Sample.roundingOfSums(sample.node.to - sample.from) * sample.node.weight;
    if (sample.end > sample.from && sample.knownWeight < 1e-5 + rounding) {
      throw new NotCovered(); // Weka shares out the other rows evenly, which our estimates ignore
    }
    return sample.end > sample.from && sample.valueAt(sample.from) < sample.valueAt(sample.end - 1);
  }

  @Override
  public void recall(int feature) {
    sample.recall(feature);
  }

  @Override
  public void list(int feature, Shortlist shortlist) {
    sample.estimate(sample.from + 1, sample.end - 1);
    sample.list(feature, 0, sample.from + 1, sample.end - 1, shortlist);
  }

  @Override
  public double gainOfCut(int cut) {
    return sums.gainOfCut(cut);
  }

  @Override
  public double gainOfSplit(int feature, int cut) {
    return sums.gainOfSplit(feature, cut);
  }

  @Override
  public double valueBefore(int cut) {
    return sample.valueAt(cut - 1);
  }

  @Override
  public double valueAfter(int cut) {
    return sample.valueAt(cut);
  }

  @Override
  public void divide(Node node, int cut) {
    sums.divide(node, cut);
  }
}
