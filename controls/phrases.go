package controls

// A whole case.
const (
	allPassed phrase = "Every rule passed.\n" +
		"모든 규칙을 충족했습니다."
	passedOrWaived phrase = "Every rule passed, or is waived and was not tested.\n" +
		"테스트한 규칙은 모두 충족했고, 나머지는 면제되었습니다."
	skippedAsMalformed phrase = "Not tested, as the row fails R-01.\n" +
		"R-01을 충족하지 못한 행이므로 테스트하지 않았습니다."
)

//
const (
	complete phrase = "The row is complete and well formed.\n" +
		"필수 항목이 모두 올바르게 기록되어 있습니다."
	rowUnreadable phrase = "The row cannot be read{fault:}.\n" +
		"행을 읽을 수 없습니다{fault:}."
	noChangeID phrase = "change_id is blank.\n" +
		"변경 번호(change_id)가 비어 있습니다."
	changeIDRepeated phrase = "Another row has the same change_id.\n" +
		"같은 변경 번호(change_id)를 쓰는 행이 또 있습니다."
	noVendorID phrase = "vendor_id is blank.\n" +
		"거래처 ID(vendor_id)가 비어 있습니다."
	noChangeTime phrase = "changed_at is blank.\n" +
		"변경 일시(changed_at)가 비어 있습니다."
	changeTimeUnreadable phrase = "changed_at is not a real time{fault:changed_at}.\n" +
		"변경 일시(changed_at)가 올바른 시각이 아닙니다{fault:changed_at}."
	requestTimeUnreadable phrase = "requested_at is not a real time{fault:requested_at}.\n" +
		"요청 일시(requested_at)가 올바른 시각이 아닙니다{fault:requested_at}."
	noAccount phrase = "The row has neither an old nor a new account.\n" +
		"이전 계좌와 새 계좌가 모두 비어 있습니다."
)

//
const (
	noApprovalsFile phrase = "There is no approvals file.\n" +
		"결재 파일이 없습니다."
	noApproval phrase = "No approval is recorded for this change.\n" +
		"이 변경에 대한 결재 기록이 없습니다."
	approvedBeforeDeadline phrase = "{who} approved on {at} ({id}), before {deadline}.\n" +
		"{deadline} 전인 {at}에 승인되었습니다({id}, 결재자 {who})."
	approvedLate phrase = "{id}{stage} was approved on {at}, after {deadline}.\n" +
		"{id}{stage}의 승인이 {deadline}보다 늦은 {at}에 이루어졌습니다."
	nothingDecidedInTime phrase = "Nothing was decided{stage} before {deadline}.\n" +
		"{deadline} 전에 이루어진 결재{stage}가 없습니다."
	notApprovedAtDeadline phrase = "The latest decision{stage} before {deadline} is {word} ({id}, {at}).\n" +
		"{deadline} 전의 마지막 결재{stage}가 승인이 아닙니다({id}, {word}, {at})."
	decisionUnreadable phrase = "The decision in {id}, {word}, cannot be read as approved or not.\n" +
		"{id}의 결재 결과({word})가 승인인지 알 수 없습니다."
	decisionTimeUnreadable phrase = "The time of {id} is blank or unreadable, so its order is unknown.\n" +
		"{id}의 결재 일시가 비었거나 읽을 수 없어 선후를 알 수 없습니다."
	decisionsOverlap phrase = "{id} is {word} on {at}, and the times do not show whether it came before or after an approval.\n" +
		"{id}({word}, {at})와 승인 중 어느 쪽이 나중인지 알 수 없습니다."
	orderUnknown phrase = "{id} is dated {at}, which does not show whether it came before {deadline}.\n" +
		"{id}의 결재 일시({at})만으로는 {deadline}보다 먼저인지 알 수 없습니다."
	tooFewApprovers phrase = "Fewer than {required} different people had approved before {deadline}.\n" +
		"{deadline} 전에 승인한 사람이 {required}명보다 적습니다."
	approverCountUnknown phrase = "The data does not show that {required} different people had approved before {deadline}.\n" +
		"{deadline} 전에 서로 다른 {required}명이 승인했는지 알 수 없습니다."
	withdrawnAfterwards phrase = "It was approved in time, but {id} is {word} afterwards, on {at}.\n" +
		"기한 안에 승인되었으나 그 뒤 {at}에 반려 또는 취소되었습니다({id})."
	approvedBeforeRequest phrase = "{id} was approved on {at}, before the request of {requested_at}.\n" +
		"{id}의 승인({at})이 요청({requested_at})보다 앞섭니다."
	approvalTooOld phrase = "{id} was approved on {at}, more than {approval_days} days from the change on {changed_at}.\n" +
		"{id}의 승인({at})과 변경({changed_at}) 사이가 {approval_days}일을 넘습니다."
	notYetConfirmed phrase = "The change is not confirmed yet, and no payment to the new account is shown yet.\n" +
		"아직 승인되지 않았고, 새 계좌로 지급된 기록도 아직 없습니다."
	noPaymentsForDeadline phrase = "The deadline is the first payment, and there are no payments with accounts to find it in.\n" +
		"승인 기한은 첫 지급일인데, 계좌가 포함된 지급 내역이 없습니다."
	linkInDoubt phrase = "The approvals have no change_id, and vendor and account do not show which of them belong to this change.\n" +
		"결재에 변경 번호가 없고, 거래처와 계좌만으로는 어느 결재가 이 변경의 것인지 알 수 없습니다."
	approvalTaken phrase = "The approval for this vendor and account belongs to another change, such as {id}. One approval covers one change.\n" +
		"이 거래처와 계좌에 대한 승인은 다른 변경({id} 등)의 것입니다. 승인 하나는 변경 하나에만 유효합니다."
	candidatesDisagree phrase = "Of the rows for this vendor and account, one is approved and {id} is {word}; with no change_id, either could be this change's.\n" +
		"이 거래처와 계좌에 대해 승인과 {word}({id})가 함께 있고, 변경 번호가 없어 어느 쪽이 이 변경의 것인지 알 수 없습니다."
)

//
const (
	noGoverningApproval phrase = "There is no approval to test.\n" +
		"테스트할 승인이 없습니다."
	governingDisagree phrase = "Several approvals could govern, and they give different results: see {id}.\n" +
		"기준이 될 수 있는 승인이 여럿이고 결과가 서로 다릅니다({id} 참조)."
	noPeopleColumns phrase = "The log does not say who requested or keyed the change.\n" +
		"변경 이력에 요청자와 입력자 열이 없습니다."
	approverBlank phrase = "{id} does not say who approved.\n" +
		"{id}에 결재자가 비어 있습니다."
	approverRequested phrase = "{who} requested the change and also approved it ({id}).\n" +
		"요청자 {who} 본인이 승인했습니다({id})."
	approverKeyed phrase = "{who} keyed the change and also approved it ({id}).\n" +
		"입력자 {who} 본인이 승인했습니다({id})."
	requesterBlank phrase = "requested_by is blank, so {who} may have approved their own request.\n" +
		"요청자가 비어 있어 결재자({who})가 독립적인지 알 수 없습니다."
	keyerBlank phrase = "changed_by is blank, so {who} may have approved their own entry.\n" +
		"입력자가 비어 있어 결재자({who})가 독립적인지 알 수 없습니다."
	approverIndependent phrase = "The approver, {who}, is independent of the change.\n" +
		"결재자({who})는 이 변경과 독립적입니다."
)

//
const (
	accountListed phrase = "The approved account is the one that the vendor master lists.\n" +
		"승인된 계좌가 거래처 마스터의 계좌와 같습니다."
	accountReplacedLater phrase = "The approved account was entered, and {id} replaced it on {at}.\n" +
		"승인된 계좌가 입력되었고, {at}에 다시 변경되었습니다({id})."
	accountRemoved phrase = "The change only removes an account.\n" +
		"계좌를 삭제만 한 변경입니다."
	noApprovedAccountColumn phrase = "The approvals do not say which account was approved.\n" +
		"결재 파일에 승인된 계좌 열이 없습니다."
	noMasterFile phrase = "There is no vendor master.\n" +
		"거래처 마스터 파일이 없습니다."
	otherAccountApproved phrase = "{id} approved another account than the one that was entered.\n" +
		"{id}에서 승인한 계좌와 실제 입력된 계좌가 다릅니다."
	otherBankApproved phrase = "{id} approved this number at another bank than the one that was entered.\n" +
		"{id}에서 승인한 은행과 실제 입력된 은행이 다릅니다."
	approvedAccountUnknown phrase = "The account in {id} cannot be compared with the one that was entered: one is blank or masked, has lost digits, or names its bank differently.\n" +
		"{id}의 계좌를 입력된 계좌와 비교할 수 없습니다. 비었거나 가려졌거나, 자릿수가 손실되었거나, 은행 표기가 다릅니다."
	vendorNotInMaster phrase = "The vendor master does not list this vendor.\n" +
		"거래처 마스터에 이 거래처가 없습니다."
	accountNotListed phrase = "The vendor master ({source}) holds another account than the new one, and no later change explains it.\n" +
		"거래처 마스터({source})의 계좌가 새 계좌와 다르고, 이를 설명하는 이후 변경도 없습니다."
	masterAccountUnknown phrase = "The account in the vendor master ({source}) cannot be compared with the new one: one is blank or masked, has lost digits, or names its bank differently.\n" +
		"거래처 마스터({source})의 계좌를 새 계좌와 비교할 수 없습니다. 비었거나 가려졌거나, 자릿수가 손실되었거나, 은행 표기가 다릅니다."
	replacementOrderUnknown phrase = "The vendor master does not list the new account. {id} may have replaced it, but the times do not show which came first.\n" +
		"거래처 마스터에 새 계좌가 없습니다. {id}에서 다시 바뀌었을 수 있으나 선후를 알 수 없습니다."
	replacementUnknown phrase = "The vendor master does not list the new account. {id} may have replaced it, but its old account cannot be compared.\n" +
		"거래처 마스터에 새 계좌가 없습니다. {id}에서 다시 바뀌었을 수 있으나 그 이전 계좌를 비교할 수 없습니다."
	oldAccountListed phrase = "The vendor master ({source}) still lists the account that was replaced.\n" +
		"거래처 마스터({source})에 이전 계좌가 아직 남아 있습니다."
	oldAccountMayBeListed phrase = "The vendor master ({source}) may still list the account that was replaced: the two cannot be compared.\n" +
		"거래처 마스터({source})에 이전 계좌가 남아 있을 수 있습니다. 두 계좌를 비교할 수 없습니다."
)

// Signals.
const (
	restored phrase = "{id} restored the old account on {at}: ask why the account was changed and changed back.\n" +
		"{at}에 이전 계좌로 되돌려졌습니다({id}). 바꾸었다가 되돌린 이유를 확인하십시오."
	restoredAtSameTime phrase = "{id}, dated {at}, sets the old account again; the times do not show which came first. Ask why the account went back and forth.\n" +
		"같은 시기({at})의 {id}에서 이전 계좌가 다시 입력되었고 선후는 알 수 없습니다. 계좌가 오간 이유를 확인하십시오."
	paidInBetween phrase = "Paid in between: {sum}.\n" +
		"그 사이 지급액: {sum}."
	paidInBetweenPartly phrase = "Paid in between: {sum}, and amounts that cannot be read.\n" +
		"그 사이 지급액: {sum} 및 읽을 수 없는 금액."
	nothingPaidInBetween phrase = "Nothing was paid in between.\n" +
		"그 사이 지급은 없습니다."
	paidSoonAfter phrase = "{id} paid {sum} to the new account on {at}, within {paid_soon_days} days of the change: confirm that the vendor received it.\n" +
		"변경 후 {paid_soon_days}일 이내인 {at}에 새 계좌로 {sum} 지급({id}). 거래처의 수령 여부를 확인하십시오."
	paidWithNoApproval phrase = "{id} paid {sum} to the new account on {at}, with no approval: confirm that the vendor received it.\n" +
		"승인 없이 {at}에 새 계좌로 {sum} 지급({id}). 거래처의 수령 여부를 확인하십시오."
	paidWhileNotGranted phrase = "{id} paid {sum} to the new account on {at}, when the change did not stand approved: confirm that the vendor received it.\n" +
		"승인되지 않은 상태에서 {at}에 새 계좌로 {sum} 지급({id}). 거래처의 수령 여부를 확인하십시오."
	paidElsewhere phrase = "{id} paid {sum} on {at} to an account that the vendor did not hold then: find out whose it is.\n" +
		"{at}에 당시 거래처 계좌가 아닌 곳으로 {sum} 지급({id}). 계좌의 주인을 확인하십시오."
	employeesAccount phrase = "The new account is also that of employee {who} ({source}): find out who owns it.\n" +
		"새 계좌가 임직원 {who}의 계좌와 같습니다({source}). 실제 소유자를 확인하십시오."
	otherVendorsAccount phrase = "The new account is also that of vendor {vendor} ({source}): find out whether the two are related.\n" +
		"새 계좌가 다른 거래처 {vendor}의 계좌와 같습니다({source}). 두 거래처의 관계를 확인하십시오."
	approverUnknown phrase = "{id} was approved by {who}, whom the user list does not show: check their authority.\n" +
		"{id}의 결재자({who})가 사용자 목록에 없습니다. 결재 권한을 확인하십시오."
	approverLacksPermission phrase = "{id} was approved by {who}, who lacks vendor:approve: check their authority.\n" +
		"{id}의 결재자({who})에게 vendor:approve 권한이 없습니다. 결재 권한을 확인하십시오."
	approverInactive phrase = "{id} was approved by {who}, who is inactive: check when they left.\n" +
		"{id}의 결재자({who})가 비활성 상태입니다. 퇴직 또는 정지 시점을 확인하십시오."
	approverOutsideValidity phrase = "{id} was approved by {who} on {at}, outside the dates on which that user is valid: check who used the id.\n" +
		"{id}의 승인({at})이 결재자({who})의 유효 기간 밖입니다. 누가 이 계정을 썼는지 확인하십시오."
	noVerification phrase = "No verified evidence by a named person is on file for the new account: call the vendor back on a known number.\n" +
		"새 계좌에 대해 확인자가 기록된 검증 증빙이 없습니다. 기존 연락처로 거래처에 확인하십시오."
	verifiedOtherAccount phrase = "{id} does not show that the new account is the one verified: call the vendor back on a known number.\n" +
		"{id}에서 검증한 계좌가 새 계좌인지 확인되지 않습니다. 기존 연락처로 거래처에 확인하십시오."
	verifiedByInsider phrase = "{id} was verified by {who}, who requested or keyed the change: have someone else call the vendor back.\n" +
		"{id}의 확인자({who})가 요청자 또는 입력자입니다. 다른 사람이 거래처에 확인해야 합니다."
	verifiedTooLate phrase = "{id}, verified on {at}, is not shown to be before the first payment: confirm that the vendor received it.\n" +
		"{id}의 검증({at})이 첫 지급보다 먼저인지 확인되지 않습니다. 거래처의 수령 여부를 확인하십시오."
	holderDiffers phrase = "The new account's holder, {word}, is not the vendor ({source}): ask for proof that it may receive the vendor's money.\n" +
		"새 계좌의 예금주({word})가 거래처명과 다릅니다({source}). 수령 권한의 근거를 확인하십시오."
	longUnpaid phrase = "The vendor was last paid on {at} ({id}), more than {dormant_days} days before the change: check that it still trades with us.\n" +
		"마지막 지급({id}, {at})이 변경보다 {dormant_days}일 넘게 앞섭니다. 거래가 계속되고 있는지 확인하십시오."
	changedOften phrase = "This is at least the vendor's third change in {frequent_days} days, since {id} on {at}: ask why.\n" +
		"{id}({at}) 이후 {frequent_days}일 안에 세 번째 이상의 변경입니다. 이유를 확인하십시오."
)
