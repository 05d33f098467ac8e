// The server's replies, for editors and the type checker. No browser loads this file.

/**
 * @typedef {{view: string, id: string, params: URLSearchParams}} Route
 * @typedef {{id: string, title: string, description: string}} Definition
 * @typedef {{folder: string, user: string, training: boolean, rules: Definition[], signals: Definition[], escalate: string[], user_list: string}} Session
 * @typedef {{page: number, size: number, total: number}} Paging
 * @typedef {{total: number, valid: number, normal: number, review: number, error: number}} Summary
 * @typedef {{entry: number, by: string, at: string}} Stamp
 */

/**
 * @template T
 * @typedef {Paging & {items: T[]}} Page
 */

/**
 * @typedef {{change_id: string, status: string, rules: Record<string, string>, signals: string[], synthetic?: boolean,
 *   vendor_id: string, vendor_name: string, changed_at: string, reason: string, source_id: string}} Row
 * @typedef {{required: boolean, drafted: boolean, conclusion: string, by: string, stale: string}} ReviewState
 * @typedef {Page<Row & {review: ReviewState}> & {summary: Summary}} Cases
 * @typedef {{previous: string, next: string, number: number, total: number}} Neighbours
 */

/**
 * @typedef {{vendor_id: string, vendor_name: string, kind: string, account: string, source_id: string}} Unlogged
 * @typedef {{subject: string, state: string, count?: number, reason: string, fix: string, source_ids?: string[]}} Gap
 * @typedef {{file: string, sha256: string, rows_read: number, rows_used: number, rows_skipped: number, rows_unreadable: number}} Input
 * @typedef {Stamp & {change_id: string, text: string}} Addendum
 * @typedef {Stamp & {comment: string, changed_since: string[], addenda: Addendum[]}} SignOff
 * @typedef {{required: number, concluded: number, open: number, drafted: number, stale: number, no_exception: number,
 *   follow_up: number, exception: number, removed: number, next: string[], sign_off: SignOff | null, version: string}} Progress
 * @typedef {{test_run_id: string, from: string, to: string, unlogged: Page<Unlogged>, summary: Summary,
 *   tally: {rules: Record<string, Record<string, number>>, signals: Record<string, number>},
 *   coverage: Gap[], sources: Input[], draws: Draw[], review: Progress}} Overview
 */

/**
 * @typedef {{draw_id: string, method: string, size: number, seed: string, currency?: string, test_run_id: string,
 *   population_size: number, population_hash: string, row_count: number, review_count: number, drawn_by: string, drawn_at: string,
 *   strata?: {name: string, population_size: number, sample_size: number}[],
 *   amounts?: {total: string, interval: string, unpaid_changes: number, other_currency_payments: number}}} Draw
 * @typedef {{why: string, change_id: string, payment_id?: string, amount?: string, source_id: string}} Exclusion
 * @typedef {{draw: Draw, evaluation: {upper_limit: number, deviations: number, sample_size: number, distribution: string},
 *   rows: Page<Row & {amount?: string, hits?: number}>, excluded: Page<Exclusion>}} DrawReply
 */

/**
 * @typedef {{source_id: string, more_source_ids?: string[], faults?: {column?: string, value?: string, problem: string}[]}} Sourced
 * @typedef {Sourced & {change_id: string, vendor_id: string, requested_by: string, requested_at: string, changed_by: string,
 *   changed_at: string, old_account: string, new_account: string, new_bank: string, reason: string}} Change
 * @typedef {Sourced & {vendor_id: string, vendor_name: string, status: string, bank: string, account: string, account_holder: string}} Vendor
 * @typedef {Sourced & {approval_id: string, stage: string, decision: string, decided_by: string, decided_at: string,
 *   account: string, bank: string, note: string, linked_by?: string}} Approval
 * @typedef {Sourced & {evidence_id: string, kind: string, status: string, verified_by: string, verified_at: string,
 *   account: string, location: string, linked_by?: string}} Check
 * @typedef {Sourced & {payment_id: string, account: string, amount: string, currency: string, paid_at: string, status: string}} Payment
 * @typedef {{rule_id: string, result: string, detail: string, source_ids: string[]}} Finding
 * @typedef {{name: string, escalates: boolean, detail: string, source_ids: string[]}} Signal
 * @typedef {{row: Row, change: Change, vendor: Vendor & {other_accounts: Vendor[]}, approvals: Approval[], evidence: Check[],
 *   payments: Payment[], related_changes: Change[], rules: Finding[], signals: Signal[]}} Case
 * @typedef {{id: string, result?: string, fault?: string}} Flag
 * @typedef {{kind: string, index: number, at: string, source_id: string, flags: Flag[], order?: string, gap?: number,
 *   exposed?: boolean, person_clash?: boolean, account_clash?: boolean}} Step
 * @typedef {Stamp & {procedure: string, facts: string, assessment: string, follow_up: string, model: string, stale: boolean,
 *   citations: {source_id: string, cited_as: string, changed: boolean}[]}} Draft
 * @typedef {Stamp & {conclusion: string, comment: string, superseded: boolean, stale: string}} Conclusion
 * @typedef {{case: Case, timeline: Step[], payments: Paging, draft: Draft | null, conclusions: Conclusion[], addenda: Addendum[],
 *   may_conclude: boolean, bar: string, seen: object | null}} Review
 */

export {};
