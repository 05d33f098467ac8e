package schema

import "github.com/tieout/tieout/controls"

const (
	changeIDs = "change{no,number,ref,reference,nr} 변경{번호,id,이력번호,관리번호} | {,change}request{id,no,number} {변경요청,변경신청,요청,신청}{번호,id}"
	vendorIDs = "{vendor,supplier}{id,no,nr,num,number,code} lifnr {거래처,공급업체}{코드,번호,id} {공급처,업체,협력사,구매처,매입처,벤더}코드"
	vendors   = vendorIDs + "| vendor supplier 거래처 공급업체 구매처 | payee{id,no,code} {공급처,공급자,업체,협력사,협력업체,구매처,매입처,벤더}{코드,번호,id}"
	accounts  = "{account,acct}{no,num,number} acct bank{account,acct}{,no,num,number} bankn {,은행}계좌{,번호}"
	oldOnes   = "{old,previous,prior,former}{,bank}{account,acct}{,no,number} {old,previous}iban {,bank}account{,no,number}{old,before} " +
		"{변경전,기존,이전,구,종전}{,은행,지급}계좌{,번호} 계좌{,번호}변경전"
	newOnes = "new{,bank}{account,acct}{,no,number} newiban {,bank}account{,no,number}{new,after} " +
		"{변경후,신규,신,새,변경}{,은행,지급}계좌{,번호} 계좌{,번호}변경후"
	newBanks = "newbank{code,key} {변경후,신규}은행코드 | newbankname {변경후,신규,변경,새}은행{,명}"
	banks    = "bankcode bankkey bankid bankl 은행코드 금융기관코드 | bankbranchno routingnumber sortcode | bankname 은행 은행명 금융기관 거래은행"
	moments  = "datetime dateandtime timestamp 일시 | date 일자 날짜"
	clocks   = "| time 시간 시각"
)

// Tables returns every table, the change log first.
func Tables() []Table {
	master := []Spec{
		{Column: VendorID, headers: vendors + "| 코드"},
		{Column: VendorName, headers: "suppliername 거래처명 거래처이름 공급업체명 업체명 협력사명 구매처명 | name name1 companyname 상호 상호명 회사명"},
		{Column: Status, headers: "vendorstatus 거래처상태 거래상태 | 상태 | " + activeFlags, values: activity},
		{Column: Bank, headers: banks},
		{Column: Account, headers: accounts + " 지급계좌 지급계좌번호 | iban"},
		{Column: Holder, headers: "accountholdername holder holdername koinh 예금주 예금주명 | accountname beneficiary beneficiaryname 계좌주"},
	}
	return []Table{
		changes(), approvals(),
		{
			Name: controls.VendorsTable, Required: []Column{VendorID, Account}, Columns: master,
			files: "vendor vendormaster vendorlist vendorbankaccounts suppliers suppliermaster lfbk 거래처 거래처등록 거래처마스터 거래처목록 거래처정보 거래처계좌 공급업체 기말거래처",
		}, {
			Name: controls.OpeningTable, Required: []Column{VendorID, Account}, Columns: master,
			files: "vendoropening openingvendors vendormasteropening suppliersopening 기초거래처 거래처기초 기초거래처마스터 거래처마스터기초",
		},
		evidence(), payments(), users(),
	}
}

func changes() Table {
	return Table{
		Name: controls.ChangesTable, Required: []Column{VendorID, ChangedAt},
		files: "vendorchange changes changelog changelogentries vendorchangelog vendorbankchanges bankchanges supplierchanges systemnotes cdpos " +
			"계좌변경 계좌변경내역 계좌변경이력 거래처변경 거래처변경내역 거래처변경이력 거래처계좌변경 거래처계좌변경내역 거래처계좌변경이력 변경내역 변경이력",
		Columns: []Spec{
			{Column: ChangeID, headers: changeIDs},
			{Column: VendorID, headers: vendors + "| primarykeyfield1value recordid objectid objectvalue | record"},
			{
				Column: RequestedBy, headers: "{requester,requestor,requestedby}id {요청자,신청자}{id,사번} " +
					"| requester requestor submittedby {요청,신청}{자,인} 변경{요청자,신청자} | 기안자 initiatedby initiator | {requester,requestor}name {요청자,신청자,기안자}명",
			},
			{
				Column: RequestedAt, headers: "requestdatetime 요청일시 신청일시 변경요청일시 | requestedon request{,ed}date daterequested {,변경}{요청,신청}{일,일자} | submitted{at,on} 기안{일시,일,일자}",
				clocks: "requesttime requestedtime 요청시간 요청시각 신청시간 신청시각",
			},
			{
				Column: ChangedBy, headers: "changedbyid {변경자,수정자}{id,사번} | {modified,updated}by {,systemnotes}setby 변경자 수정자 " +
					"| enteredby keyedby userid 처리자 입력자 | user username 등록자 작업자 사용자 " +
					"| last{changed,modified,updated}by changeuser 최종{변경자,수정자} 변경담당자 | {변경자,수정자,처리자}명",
			},
			{
				Column: ChangedAt, headers: "changedatetime modifiedat updatedat 변경일시 수정일시 " +
					"| changedon changedate changeddate dateofchange modifiedon modifieddate udate 변경일 변경일자 수정일 수정일자 | 처리일시 처리일자 처리일 |" + moments +
					"| date{changed,modified} changetimestamp updatedon systemnotesdate | last{modified,updated}{,at,on,date} 최종{변경,수정}{일시,일,일자}",
				clocks: "changetime changedtime timeofchange modifiedtime utime 변경시간 변경시각 수정시간 수정시각" + clocks,
			},
			{Column: OldAccount, headers: oldOnes},
			{Column: NewAccount, headers: newOnes + "| account " + accounts},
			{Column: NewBank, headers: newBanks + "|" + banks + " bank"},
			{Column: Reason, headers: "changereason reasonforchange 변경사유 | 사유 요청사유 | 비고 remarks | comment | note | memo"},
			{Column: Origin},
			{Column: Field, headers: "systemnotesfield fieldname fieldcaption changedfield fname 변경항목 변경필드 필드 필드명 | 항목 항목명", values: fields},
			{Column: OldValue, headers: "systemnotesoldvalue valueold previousvalue 변경전값 이전값 기존값 변경전내용 | 변경전 before"},
			{Column: NewValue, headers: "systemnotesnewvalue valuenew 변경후값 신규값 새값 변경값 변경후내용 | 변경후 after"},
			{Column: Entity, headers: "tablecaption tablename tabname recordtype 테이블 테이블명", values: entities},
			{Column: Subrecord, headers: "primarykeyfield2value"},
		},
	}
}

func approvals() Table {
	return Table{
		Name: controls.ApprovalsTable, Required: []Column{Decision, DecidedBy, DecidedAt},
		files: "approval approvallog approvalhistory approvalentries 결재 결재내역 결재이력 승인 승인내역 승인이력 전자결재",
		Columns: []Spec{
			{Column: ApprovalID, headers: "approvalno approvalnumber 결재번호 결재id 승인번호 승인id | 결재문서번호 문서번호 documentno"},
			{Column: ChangeID, headers: changeIDs},
			{Column: VendorID, headers: vendors},
			{Column: Stage, headers: "approvalstage approvalstep approvallevel 결재단계 승인단계 | step level 단계 차수 | {결재,승인}{순서,순번,차수}"},
			{
				Column: Decision, values: decisions, headers: "approvalresult approvaldecision 결재결과 승인결과 | result outcome 결과 결정 처리결과" +
					"| approvalstatus 결재상태 승인상태 | " + approvedFlags + " | action 결재구분 승인구분 | status 상태 | {진행,처리,문서}상태",
			},
			{
				Column: DecidedBy, headers: "approverid {결재자,승인자}{id,사번} | approver approvedby decisionby 결재자 승인자 결정자 " +
					"| confirmedby 최종{결재자,승인자} | 처리자 userid | approvername {결재자,승인자}명",
			},
			{
				Column: DecidedAt, headers: "approvedat approvaldatetime 결재일시 승인일시 결정일시 " +
					"| decidedon decisiondate approvedon approvaldate approveddate date{approved,decided} 결재일 결재일자 승인일 승인일자 " +
					"| confirmedat confirmationdate 결재완료일시 최종결재일시 | 완료일시 결재완료일 최종결재일 | 처리일시 처리일자 처리일 |" + moments,
				clocks: "decisiontime approvaltime approvedtime confirmationtime confirmtime 결재시간 결재시각 승인시간 승인시각" + clocks,
			},
			{Column: Account, headers: "approvedaccount 승인계좌 승인계좌번호 | newaccount " + newOnes + "|" + accounts + "| iban"},
			{Column: Bank, headers: "newbank 승인은행 " + newBanks + "|" + banks},
			{Column: Note, headers: "결재의견 승인의견 | comment comments 의견 | notes remarks 비고 | memo 메모"},
		},
	}
}

func evidence() Table {
	return Table{
		Name:  controls.EvidenceTable,
		files: "evidences verifications callbacks 증빙 증빙내역 증빙자료 증빙목록 계좌확인 계좌확인내역",
		Columns: []Spec{
			{Column: EvidenceID, headers: "evidenceno evidencenumber 증빙번호 증빙id"},
			{Column: ChangeID, headers: changeIDs},
			{Column: VendorID, headers: vendors},
			{Column: Kind, headers: "evidencetype evidencekind 증빙종류 증빙유형 증빙구분 | type 종류 유형 | method 확인방법 | 구분"},
			{Column: Status, headers: "verificationstatus evidencestatus 확인상태 검증상태 증빙상태 | 확인결과 검증결과 | result 상태 | " + verifiedFlags, values: verification},
			{Column: VerifiedBy, headers: "verifierid 확인자id 확인자사번 검증자id | verifier checkedby 확인자 검증자 | verifiername {확인자,검증자}명"},
			{
				Column: VerifiedAt, headers: "checkedat 확인일시 검증일시 | verifiedon verifieddate dateverified verificationdate 확인일 확인일자 검증일 검증일자 |" + moments,
				clocks: "verifiedtime verificationtime 확인시간 확인시각 검증시간" + clocks,
			},
			{Column: Account, headers: "verifiedaccount 확인계좌 확인계좌번호 |" + accounts + "| iban"},
			{Column: Location, headers: "보관위치 저장위치 증빙위치 | 위치 경로 파일경로 path | url link"},
		},
	}
}

func payments() Table {
	return Table{
		Name: controls.PaymentsTable, Required: []Column{VendorID, Amount, PaidAt},
		files: "payment paymentlog paymenthistory vendorpayments billpayments reguh 지급 지급내역 지급이력 대금지급 대금지급내역 이체내역 송금내역",
		Columns: []Spec{
			{Column: PaymentID, headers: "paymentno paymentnumber 지급번호 지급id 이체번호 | vblnr documentno documentnumber 전표번호"},
			{Column: VendorID, headers: vendors},
			{Column: Account, headers: "payeeaccount beneficiaryaccount zbnkn 입금계좌 입금계좌번호 수취계좌 수취계좌번호 | 지급계좌 지급계좌번호 |" + accounts + "| iban"},
			{Column: Amount, headers: "paymentamount paidamount amountpaid rwbtr 지급금액 지급액 이체금액 송금액 | 금액 | amt {송금,결제,출금}금액"},
			{Column: Currency, headers: "currencycode ccy curr waers 통화 통화코드 화폐"},
			{
				Column: PaidAt, headers: "paymentdatetime {지급,이체,송금}일시 | paidon paiddate datepaid paymentdate zaldt {지급,이체,송금}{일,일자} |" + moments + "| paydate 결제{일시,일,일자}",
				clocks: "paymenttime paidtime 지급시간 지급시각 이체시간 이체시각" + clocks,
			},
			{Column: Status, headers: "paymentstatus 지급상태 이체상태 | 상태 처리상태 | 처리결과 이체결과", values: settlement},
		},
	}
}

func users() Table {
	return Table{
		Name: controls.UsersTable, Required: []Column{UserID},
		files: "user userlist employees 사용자 사용자목록 사용자권한 직원 직원목록 임직원 사원 사원명부",
		Columns: []Spec{
			{Column: UserID, headers: "사용자id 사용자코드 사용자아이디 | loginid login 아이디 | employeeid employeeno employeenumber 사번 사원번호 직원번호 | user 사용자"},
			{Column: UserName, headers: "fullname employeename 사용자명 사용자이름 성명 사원명 직원명 | name 이름"},
			{Column: Department, headers: "dept departmentname 부서 부서명 | 소속"},
			{Column: Status, headers: "userstatus 사용자상태 계정상태 | 재직상태 재직구분 | 상태 | " + activeFlags + "|" + inactiveFlags, values: activity},
			{Column: Permissions, headers: "permission 권한 권한목록 | roles role 역할"},
			{Column: ValidFrom, headers: "validfromdate effectivefrom {유효,유효기간,권한}시작{,일,일자} | startdate 시작{일,일자} | hiredate 입사일 입사일자"},
			{Column: ValidTo, headers: "validtodate validuntil validthrough effectiveto {유효,유효기간,권한}종료{,일,일자} | {end,expiry,expiration}date {종료,만료}{일,일자} | terminationdate 퇴사일 퇴사일자"},
			{Column: Account, headers: "payrollaccount salaryaccount 급여계좌 급여계좌번호 |" + accounts + "| iban"},
		},
	}
}
