// Package sampling plans, draws and evaluates audit samples from any
// population. It is pure computation: it stores nothing and reads no clock.
//
// [Plan] says how many items to test, [Draw] says which, and [Evaluate] says
// what the result shows. Every error describes a fault in the arguments.
//
// # Planning
//
// Let a be 1 - confidence, t the tolerable rate, e the expected rate and N the
// population. The size is the smallest n whose risk is at most a:
//
//	binomial        P(X <= ceil(e*n)) at rate t
//	hypergeometric  P(X <= ceil(e*n)) with ceil(t*N) deviations among N
//	poisson         Q(1 + e*n, t*n), the regularized upper incomplete gamma
//
// The ceilings are taken on exact decimals.
//
// # Evaluation
//
// With x deviations among n, the upper limit of the deviation rate is:
//
//	binomial        the confidence quantile of Beta(x+1, n-x)
//	hypergeometric  the largest K with P(X <= x) > a, over N
//	poisson         the confidence quantile of Gamma(x+1), over n
//
// A systematic sample is evaluated as a random one, which assumes that
// deviations do not recur at the sampling interval.
//
// In a monetary-unit sample n and x count hits, and the limit is a share of the
// total amount, not of the items.
//
// In a stratified sample the binomial or Poisson limit U bounds the expected
// number of deviations in the sample by max(n*U, x+1). That number is at least
// f times the deviations in the population, where f is the lowest sampling
// fraction of any stratum, so the limit is max(n*U, x+1) / (f*N). It holds
// wherever the deviations lie, and is close to U when the strata are sampled in
// proportion to their sizes.
//
// # Selection
//
// These definitions never change, so a draw can be re-performed with any tool.
// Text is UTF-8 and is ordered by its bytes. An item's rank is the SHA-256 of
// the seed, a newline and its id. The start u is the first 8 bytes of the
// SHA-256 of the seed alone, read big-endian and divided by 2^64.
//
// [Random] takes the n items of lowest rank, in that order. With one id on each
// line of ids.txt:
//
//	while IFS= read -r id; do
//	  printf '%s %s\n' "$(printf '%s\n%s' "$SEED" "$id" | sha256sum | cut -c1-64)" "$id"
//	done < ids.txt | LC_ALL=C sort | head -n "$SIZE" | cut -c66-
//
// [Systematic] orders the items by id, numbers them from 0, and takes those at
// floor((j+u) * N/n) for j from 0 to n-1.
//
// [Stratified] hands out the n places one at a time, each to the stratum with
// the lowest share of its items taken so far; a tie goes to the larger stratum,
// then to the first by name. It lists the strata by name, each with its items
// of lowest rank, in that order.
//
// [MonetaryUnit] orders the items with a positive amount by rank and lays their
// amounts end to end from 0 to their total T. Each covers its start but not its
// end. An item has a hit for each point (j+u) * T/n that it covers, for j from
// 0 to n-1. So an item of at least T/n is always selected, and the sample can
// hold fewer than n items. Other amounts cannot be hit, and are reported.
//
// # Population hash
//
// The hash is the SHA-256 of one line for each item, in order of id: the id,
// then a tab and the stratum if the population has strata, then a tab and the
// amount as given if it has amounts, then a newline. A backslash, tab or newline
// within a value is written \\, \t or \n. For plain ids alone that is:
//
//	LC_ALL=C sort ids.txt | sha256sum
package sampling
