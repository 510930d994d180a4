package wekalr.trees;

import java.util.Random;

/** The numbers that the specification of Random lays down, without its cost of thread safety. */
final class SerialRandom extends Random {
  private static final long serialVersionUID = 1;
  private static final long MULTIPLIER = 0x5DEECE66DL;

  private long state;

  SerialRandom(long seed) {
    setSeed(seed);
  }

  @Override
  public void setSeed(long seed) {
    state = seed ^ MULTIPLIER;
  }

  @Override
  protected int next(int bits) {
    state = (state * MULTIPLIER + 0xB) & ((1L << 48) - 1);
    return (int) (state >>> (48 - bits));
  }
}
