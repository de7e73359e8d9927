import { IN_MEMORY_PATH } from '../../../src/core/db/sqlite.ts';
import { openSqliteLedger } from '../../../src/core/ledger/sql/index.ts';
import { defineLedgerContractTests } from './contract.ts';

defineLedgerContractTests(() => openSqliteLedger(IN_MEMORY_PATH));
